title: Only by rearranging
dictionary: dictionaries/rearranging.txt
start: avenged
end: whipped
par: 8
