title: The long way round
dictionary: dictionaries/detour.txt
start: conciser
end: leniency
par: 9
