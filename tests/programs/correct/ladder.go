// A shortest CAT-DOG ladder, by breadth-first search from END.
// Two words are a step apart when their sorted letters differ, but agree once each loses one.
package main

import (
	"fmt"
	"os"
	"sort"
	"strings"
)

func sorted(word string) string {
	letters := []byte(word)
	sort.Slice(letters, func(i, j int) bool { return letters[i] < letters[j] })
	return string(letters)
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		panic(err)
	}
	start, end := os.Args[2], os.Args[3]
	leaving := map[string][]string{}
	for _, word := range strings.Fields(string(text)) {
		key := sorted(word)
		for i := range key {
			rest := key[:i] + key[i+1:]
			leaving[rest] = append(leaving[rest], word)
		}
	}

	towardEnd := map[string]string{end: end}
	for queue := []string{end}; len(queue) > 0; queue = queue[1:] {
		key := sorted(queue[0])
		for i := range key {
			for _, other := range leaving[key[:i]+key[i+1:]] {
				if towardEnd[other] == "" && sorted(other) != key {
					towardEnd[other] = queue[0]
					queue = append(queue, other)
				}
			}
		}
	}

	if towardEnd[start] == "" {
		fmt.Println("none")
		return
	}
	for word := start; word != end; word = towardEnd[word] {
		fmt.Println(word)
	}
	fmt.Println(end)
}
