postage, a, b = map(int, input().split())
for count in range(postage // a + 1):
    rest = postage - count * a
    if rest % b == 0:
        print(count, rest // b)
        break
else:
    print("impossible")
