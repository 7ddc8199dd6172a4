"""Pull requests that wait for the owner, and reviews of them. Nothing here can approve or merge one."""
