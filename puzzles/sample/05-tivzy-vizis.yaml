title: No ladder
dictionary: dictionaries/islands.txt
start: tivzy
end: vizis
par: 0
