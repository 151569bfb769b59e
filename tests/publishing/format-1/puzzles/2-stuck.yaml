format: 1
title: "rat to zzz"
dictionary: "dictionaries/471bebb1b2a7.txt"
start: "rat"
end: "zzz"
par: 0
