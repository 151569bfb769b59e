title: An anagram pair
dictionary: dictionaries/anagrams.txt
start: smock
end: mocks
par: 2
