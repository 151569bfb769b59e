title: Doubled letters
dictionary: dictionaries/doubled.txt
start: ubkubypbq
end: ypbrpppqp
par: 10
