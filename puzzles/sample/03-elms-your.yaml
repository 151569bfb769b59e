title: Four letters
dictionary: dictionaries/four.txt
start: elms
end: your
par: 4
