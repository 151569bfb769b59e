title: Four letters
dictionary: dictionaries/four.txt
start: dice
end: ahoy
par: 5
