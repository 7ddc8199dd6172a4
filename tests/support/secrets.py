"""Fake secrets, made at run time so that no file of this repo holds one."""

import random
import string


def token(seed=0):
    return "gh" + "p_" + "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=36))
