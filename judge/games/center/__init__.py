"""The letters that commute with all others, when anagrams are equal."""
