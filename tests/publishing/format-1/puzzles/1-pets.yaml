format: 1
title: "cat to dog"
dictionary: "dictionaries/471bebb1b2a7.txt"
start: "cat"
end: "dog"
par: 3
