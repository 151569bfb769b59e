title: No ladder
dictionary: dictionaries/islands.txt
start: qvntyo
end: ovqnjv
par: 0
