title: Four letters
dictionary: dictionaries/four.txt
start: sofa
end: crux
par: 5
