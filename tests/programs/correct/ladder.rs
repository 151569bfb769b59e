// A shortest CAT-DOG ladder, by breadth-first search from END.
// Two words are a step apart when their sorted letters differ, but agree once each loses one.
use std::collections::{HashMap, VecDeque};

fn sorted(word: &str) -> Vec<u8> {
    let mut letters = word.as_bytes().to_vec();
    letters.sort_unstable();
    letters
}

fn rests(key: &[u8]) -> impl Iterator<Item = Vec<u8>> + '_ {
    (0..key.len()).map(move |i| [&key[..i], &key[i + 1..]].concat())
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let text = std::fs::read_to_string(&args[1]).expect("cannot read the dictionary");
    let (start, end) = (args[2].as_str(), args[3].as_str());
    let mut leaving: HashMap<Vec<u8>, Vec<&str>> = HashMap::new();
    for word in text.lines() {
        for rest in rests(&sorted(word)) {
            leaving.entry(rest).or_default().push(word);
        }
    }

    let mut toward_end = HashMap::from([(end, end)]);
    let mut queue = VecDeque::from([end]);
    while let Some(word) = queue.pop_front() {
        let key = sorted(word);
        for rest in rests(&key) {
            for &other in &leaving[&rest] {
                if !toward_end.contains_key(other) && sorted(other) != key {
                    toward_end.insert(other, word);
                    queue.push_back(other);
                }
            }
        }
    }

    if !toward_end.contains_key(start) {
        return println!("none");
    }
    let mut word = start;
    while word != end {
        println!("{word}");
        word = toward_end[word];
    }
    println!("{end}");
}
