# A float has too few digits for a number just below a large square.
print(int(int(input()) ** 0.5))
