title: The smallest dictionary
dictionary: dictionaries/smallest.txt
start: err
end: aim
par: 3
