dictionary: words.txt
start: cat
end: dog
