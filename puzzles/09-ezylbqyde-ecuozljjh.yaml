title: Over a hundred steps
dictionary: dictionaries/maze.txt
start: ezylbqyde
end: ecuozljjh
par: 101
