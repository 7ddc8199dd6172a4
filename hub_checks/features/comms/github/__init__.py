"""Pull requests, through gh. Nothing here can approve or merge one."""
