title: Five letters
dictionary: dictionaries/five.txt
start: slily
end: runny
par: 8
