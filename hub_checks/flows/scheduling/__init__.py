"""The unattended jobs: installing, running and watching them."""
