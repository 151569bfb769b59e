title: An anagram pair
dictionary: dictionaries/anagrams.txt
start: blared
end: balder
par: 2
