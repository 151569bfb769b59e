"""The longest of all shortest word ladders."""
