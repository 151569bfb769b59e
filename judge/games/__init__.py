"""The games. `base` is all that the rest of the judge knows of them."""
