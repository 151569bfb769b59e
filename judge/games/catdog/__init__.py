"""CAT-DOG: word ladders whose steps replace one letter and may then rearrange."""
