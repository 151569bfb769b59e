// A shortest CAT-DOG ladder, by breadth-first search from END.
// Two words are a step apart when their sorted letters differ, but agree once each loses one.
const fs = require("fs");

const sorted = (word) => [...word].sort().join("");
const rests = (key) => [...key].map((_, i) => key.slice(0, i) + key.slice(i + 1));

const [dictionary, start, end] = process.argv.slice(2);
const leaving = new Map();
for (const word of fs.readFileSync(dictionary, "ascii").trim().split("\n")) {
  for (const rest of rests(sorted(word))) {
    if (!leaving.has(rest)) leaving.set(rest, []);
    leaving.get(rest).push(word);
  }
}

// A Map visits what is added to it on the way, so it is its own queue.
const towardEnd = new Map([[end, null]]);
for (const word of towardEnd.keys()) {
  const key = sorted(word);
  for (const rest of rests(key)) {
    for (const other of leaving.get(rest)) {
      if (!towardEnd.has(other) && sorted(other) !== key) towardEnd.set(other, word);
    }
  }
}

if (towardEnd.has(start)) {
  for (let word = start; word !== null; word = towardEnd.get(word)) console.log(word);
} else {
  console.log("none");
}
