title: Nine letters
dictionary: dictionaries/nine.txt
start: jhvkfpxav
end: ncucaogeq
par: 14
