//! Regular expressions as Go takes them.
//!
//! Rust's crates both refuse and take what Go does not: `\Q…\E`, a bare `{` and `[[]` on one side,
//! and `\u00e9`, `(?x)`, `a**` and `a{1001}` on the other. So the syntax is read here.

use regex_lite::RegexBuilder;

/// What is wrong with a pattern, as a clause.
type Fault = &'static str;

/// Also for the product of counts inside each other.
const MAX_COUNT: u32 = 1000;

/// The longest pattern, and the longest text, that are tried against each other.
const MAX_TRIED_BYTES: usize = 1024;

const NAMED_CLASSES: &[&str] = &[
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

const BAD_ESCAPE: Fault = "it has an escape that Go lacks, such as `\\1`, `\\Z` or `\\u00e9`";
const OPEN_CLASS: Fault = "a `[` is not closed";

pub fn check(pattern: &str) -> Result<(), Fault> {
    Reader { rest: pattern }.pattern()
}

/// None where `regex_lite` might not answer as Go does, or would take long.
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    let reads_otherwise = ["\\<", "\\>", "\\b{", "{ "].iter().any(|it| pattern.contains(it));
    let is_plain = text.is_ascii() && pattern.is_ascii() && !text.contains('\x0b');
    if reads_otherwise || !is_plain || pattern.len().max(text.len()) > MAX_TRIED_BYTES {
        return None;
    }
    crate::budget::check();
    Some(RegexBuilder::new(pattern).size_limit(64 << 10).build().ok()?.is_match(text))
}

/// What has been read of one group.
#[derive(Default)]
struct Group {
    /// The most copies that counts make of anything before its last item.
    earlier_copies: u32,
    /// The same for its last item. None where nothing can be repeated.
    last_copies: Option<u32>,
}

impl Group {
    fn most_copies(&self) -> u32 {
        self.earlier_copies.max(self.last_copies.unwrap_or(1))
    }

    fn add(&mut self, copies: u32) {
        *self = Self { earlier_copies: self.most_copies(), last_copies: Some(copies) };
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn skip(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn pattern(&mut self) -> Result<(), Fault> {
        let mut outer = Vec::new();
        let mut group = Group::default();
        let mut follows_repeat = false;
        while let Some(next) = self.next() {
            let count = match next {
                '*' | '+' | '?' => Some(1),
                '{' => self.count()?,
                _ => None,
            };
            if let Some(count) = count {
                if follows_repeat {
                    return Err("one repetition follows another, as in `a*+`");
                }
                let copies = group.last_copies.ok_or("a repetition has nothing before it")? * count;
                if copies > MAX_COUNT {
                    return Err("counts inside each other multiply to more than 1000");
                }
                group.last_copies = Some(copies);
                self.skip("?");
            } else {
                self.item(next, &mut group, &mut outer)?;
            }
            follows_repeat = count.is_some();
        }
        if outer.is_empty() { Ok(()) } else { Err("a `(` is not closed") }
    }

    fn item(
        &mut self,
        first: char,
        group: &mut Group,
        outer: &mut Vec<Group>,
    ) -> Result<(), Fault> {
        match first {
            '(' => {
                if self.opens_group()? {
                    crate::budget::make_room_in(outer, 1);
                    outer.push(std::mem::take(group));
                }
            }
            ')' => {
                let inner = std::mem::replace(group, outer.pop().ok_or("a `)` closes nothing")?);
                group.add(inner.most_copies().max(1));
            }
            '|' => *group = Group { earlier_copies: group.most_copies(), last_copies: None },
            '[' => {
                self.class()?;
                group.add(1);
            }
            '\\' if self.skip("Q") => {
                let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
                self.rest = rest;
                if !quoted.is_empty() {
                    group.add(1);
                }
            }
            '\\' => {
                if !["A", "z", "b", "B"].into_iter().any(|anchor| self.skip(anchor)) {
                    self.escape()?;
                }
                group.add(1);
            }
            _ => group.add(1),
        }
        Ok(())
    }

    /// After `{`. None if no count follows, which makes the brace an ordinary character.
    fn count(&mut self) -> Result<Option<u32>, Fault> {
        let mut ahead = Reader { rest: self.rest };
        let Some(least) = ahead.number() else { return Ok(None) };
        let is_open = ahead.rest.starts_with(",}");
        let has_limit = ahead.skip(",") && !is_open;
        let Some(most) = (if has_limit { ahead.number() } else { Some(least) }) else {
            return Ok(None);
        };
        if !ahead.skip("}") {
            return Ok(None);
        }
        self.rest = ahead.rest;
        if least > most || most > MAX_COUNT {
            return Err("a count runs backwards, or is above 1000");
        }
        Ok(Some(if is_open { most.max(1) } else { most }))
    }

    fn number(&mut self) -> Option<u32> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        (!digits.is_empty() && !is_padded).then(|| digits.parse().unwrap_or(u32::MAX))
    }

    /// After `(`. False if it only sets flags.
    fn opens_group(&mut self) -> Result<bool, Fault> {
        if !self.skip("?") {
            return Ok(true);
        }
        if ["=", "!", "<=", "<!"].into_iter().any(|look| self.skip(look)) {
            return Err("Go has no lookahead or lookbehind");
        }
        if self.skip("P<") || self.skip("<") {
            let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            let is_named = !name.is_empty() && self.skip(">");
            return if is_named { Ok(true) } else { Err("a group's name is not a word") };
        }
        let is_flag = |c| "imsU".contains(c);
        self.take_while(is_flag);
        let clears_nothing = self.skip("-") && self.take_while(is_flag).is_empty();
        match self.next() {
            Some(end @ (':' | ')')) if !clears_nothing => Ok(end == ':'),
            _ => Err("`(?` takes only a name, or the flags i, m, s and U"),
        }
    }

    /// After `[`.
    fn class(&mut self) -> Result<(), Fault> {
        self.skip("^");
        loop {
            if !self.named_class()?
                && let Some(low) = self.class_member()?
                && !self.rest.starts_with("-]")
                && self.skip("-")
                && self.class_member()?.is_none_or(|high| high < low)
            {
                return Err("a range in `[…]` runs backwards, or ends in a class such as `\\w`");
            }
            if self.skip("]") {
                return Ok(());
            }
        }
    }

    /// Reads one such as `[:alpha:]`, if it comes next.
    fn named_class(&mut self) -> Result<bool, Fault> {
        let mut ahead = Reader { rest: self.rest };
        if !ahead.skip("[:") {
            return Ok(false);
        }
        ahead.skip("^");
        let name = ahead.take_while(|c| c.is_ascii_alphabetic());
        if !ahead.skip(":]") {
            return Ok(false);
        }
        self.rest = ahead.rest;
        if NAMED_CLASSES.contains(&name) { Ok(true) } else { Err("a `[:name:]` is not known") }
    }

    /// A character's code, or None for a class.
    fn class_member(&mut self) -> Result<Option<u32>, Fault> {
        match self.next().ok_or(OPEN_CLASS)? {
            '\\' => self.escape(),
            plain => Ok(Some(plain.into())),
        }
    }

    /// After `\`. A character's code, or None for a class.
    fn escape(&mut self) -> Result<Option<u32>, Fault> {
        let is_octal = |c: char| c.is_digit(8);
        let code = match self.next().ok_or("it ends in a `\\`")? {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(None),
            'p' | 'P' => return self.unicode_class().map(|()| None),
            // One digit alone would refer back to a group.
            first @ '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let more = self.rest.chars().take(2).map_while(|digit| digit.to_digit(8));
                let code = more.clone().fold(first as u32 - '0' as u32, |code, it| code * 8 + it);
                self.rest = &self.rest[more.count()..];
                code
            }
            'x' => self.hexadecimal().ok_or(BAD_ESCAPE)?,
            'a' => 0x07,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => other.into(),
            _ => return Err(BAD_ESCAPE),
        };
        Ok(Some(code))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.skip("{") {
            return Some(self.next()?.to_digit(16)? * 16 + self.next()?.to_digit(16)?);
        }
        let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
        (self.skip("}") && code <= char::MAX.into()).then_some(code)
    }

    /// After `\p`. Which long names there are depends on the version of Go, so any passes.
    fn unicode_class(&mut self) -> Result<(), Fault> {
        let is_class = match self.next() {
            Some('{') => {
                self.take_while(|c| c != '}').contains(char::is_alphabetic) && self.skip("}")
            }
            Some(letter) => "CLMNPSZ".contains(letter.to_ascii_uppercase()),
            None => false,
        };
        if is_class { Ok(()) } else { Err("`\\p` is not followed by a Unicode class") }
    }
}
