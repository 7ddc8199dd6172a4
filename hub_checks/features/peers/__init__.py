"""The sessions on a hub: who is here, their messages and their claims, on this clone and on others."""
