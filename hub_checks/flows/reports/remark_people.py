"""The words that stand for a person or a party, so that "Dana is slow" differs from "the build is slow"."""

import re

PERSON = "somebody"
# Common given names, less those that are also a product or an everyday word.
_LISTED = """
Aaron Abdul Adam Adrian Ahmed Aisha Alan Alex Alexander Ali Alice Alison Amanda Amir Amit Amy Ana Anders Andre
Andrea Andreas Andrew Andy Angela Anil Anita Ann Anna Anne Anthony Anton Antonio Arjun Arthur Barbara Barry
Ben Beth Bob Brad Brenda Brian Bruce Bruno Carl Carla Carlos Carmen Carol Caroline Catherine Charles Charlie
Chen Chloe Chris Christine Claire Clara Colin Craig Dan Dana Daniel Darren Dave David Dean Deepak Denise
Dennis Derek Diana Diane Diego Dmitri Donna Doug Eduardo Elena Elizabeth Ellen Emily Emma Eric Erik Erin Ethan
Eva Fatima Felix Fernando Fiona Frank Fred Gary Gavin George Gina Giulia Gordon Graham Greg Hannah Hans Harry
Hassan Heather Helen Henrik Henry Hiro Ian Igor Ines Ingrid Irene Isabel Ivan Jack Jacob Jake James Jamie Jan
Jane Janet Jason Javier Jean Jeff Jen Jennifer Jenny Jens Jeremy Jess Jessica Jill Jim Joan Joanna Joe Johan
John Jon Jonas Jonathan Jordan Jorge Jose Josh Juan Julie Justin Karen Karl Kate Katie Keith Kelly Ken Kenji
Kevin Kim Klaus Kumar Kyle Larry Lars Laura Lauren Lee Lena Leo Liam Linda Lisa Liz Luca Lucas Lucy Luis Lukas
Luke Marc Marco Marcus Maria Marie Mario Marta Martin Mary Matt Matthew Maya Megan Mei Melissa Michael
Michelle Miguel Mike Mohammed Monica Nadia Nancy Natalie Nathan Neha Neil Nick Nicole Nina Noah Nora Olga
Oliver Olivia Omar Oscar Owen Pablo Pat Patricia Patrick Paul Paula Pedro Pete Peter Phil Pierre Piotr Priya
Rachel Rahul Raj Rajesh Ravi Rebecca Richard Rick Rita Rob Robert Robin Roger Ron Rosa Ross Ruth Ryan Sam
Samir Sandra Sanjay Sara Sarah Scott Sean Sergei Sharon Simon Sofia Sophie Stefan Stephanie Stephen Steve
Steven Stuart Sue Sunil Susan Sven Tanya Ted Terry Thomas Tim Tina Tobias Todd Tom Tomas Tony Tracy Trevor
Tyler Victor Vikram Vincent Walter Wei Wendy William Yuki Yusuf Zach Zoe
"""
NAMES = frozenset(_LISTED.split())
ROLES = (
    r"s?he|him|her|his|c[teifo]o|ciso|[se]?vp|pm|dba|boss|founders?|directors?|stakeholders?|sponsor|intern"
    r"|contractors?|freelancers?|consultants?|consultancy|agency|colleagues?|staff|management|leadership"
    r"|execs?|executives?|procurement|finance|legal|hr|guys?|folks|juniors?|seniors?|architect|new hire"
    r"|(?:tech|team|dev|qa|ops) lead|lead dev(?:eloper)?|product owner|head of \w+|scrum master"
    r"|(?:project|product|engineering|account|line|it|new) manager|(?:the|this|that|our) customer"
    r"|their (?:[\w-]+ ){0,2}?(?:team|people|devs?|developers?|engineers?|manager|lead|side|admin|qa"
    r"|it|ops)s?"
)
# Mark, Bill and any name that is not listed count beside a verb that only people are the subject of.
UNLISTED = (
    r"(?!(?:It|This|That|The|We|They|Which|What|Git|There|You)\b)[A-Z][a-z]+"
    r"(?= (?:from [A-Za-z]+|thinks|said|told|feels|insists|hates|admitted|seems|is (?:being|a bit))\b)"
)


def with_one_word(sentence: str) -> str:
    """The sentence in lower case, with PERSON for each name or role."""
    named = re.sub(r"\b[A-Z][a-z]+\b", lambda word: PERSON if word[0] in NAMES else word[0], sentence)
    return re.sub(rf"(?<![\w/.-])(?:{ROLES})(?![\w/-])", PERSON, re.sub(UNLISTED, PERSON, named).lower())
