"""The networks, and the folders that they are stored in."""
