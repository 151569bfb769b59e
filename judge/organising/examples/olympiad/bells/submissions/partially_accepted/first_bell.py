minutes = int(input().split()[0])
print(minutes // int(input().split()[0]))
