title: Nine letters
dictionary: dictionaries/nine.txt
start: fortified
end: reelected
par: 16
