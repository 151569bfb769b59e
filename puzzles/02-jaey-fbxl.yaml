title: A dense graph
dictionary: dictionaries/dense.txt
start: jaey
end: fbxl
par: 4
