# To use as many as possible of one kind may leave a rest that the other cannot pay.
postage, a, b = map(int, input().split())
count, rest = divmod(postage, a)
print("impossible" if rest % b else f"{count} {rest // b}")
