"""Carroll's word ladders. CAT-DOG is built on this, with a looser step."""
