dictionary: words.txt
start: rat
end: zzz
