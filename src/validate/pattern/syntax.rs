//! Go's syntax of regular expressions.
//!
//! Rust's crates both refuse and take what Go does not: `\Q…\E`, a bare `{` and `[[]` on one side,
//! and `\u00e9`, `(?x)`, `a**` and `a{1001}` on the other. So the syntax is read here.

use super::Alphabet;

/// What is wrong with a pattern, as a clause.
pub type Fault = &'static str;

/// Also for the product of counts inside each other.
const MAX_COUNT: u32 = 1000;

const NAMED_CLASSES: &[&str] = &[
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

const BAD_ESCAPE: Fault = "it has an escape that Go lacks, such as `\\1`, `\\Z` or `\\u00e9`";
const OPEN_CLASS: Fault = "a `[` is not closed";

/// The same pattern as Rust's crates write it.
pub fn translate(pattern: &str, alphabet: Alphabet) -> Result<String, Fault> {
    let mut reader = Reader { alphabet, ..Reader::of(pattern) };
    reader.pattern()?;
    Ok(reader.translation)
}

/// What an escape, or a member of a `[…]`, stands for.
enum Member {
    Character(u32),
    /// As Rust writes it.
    Class(String),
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
    translation: String,
    alphabet: Alphabet,
}

impl<'a> Reader<'a> {
    fn of(rest: &'a str) -> Self {
        Self { rest, translation: String::new(), alphabet: Alphabet::Unicode }
    }

    fn write(&mut self, member: &Member) {
        crate::budget::make_room(0);
        match member {
            Member::Character(code) => self.translation += &format!("\\x{{{code:x}}}"),
            Member::Class(class) => self.translation += class,
        }
    }

    /// For what both write alike. `start` is what was left to read before it.
    fn copy_from(&mut self, start: &str) {
        self.translation += &start[..start.len() - self.rest.len()];
    }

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
        while let (start, Some(next)) = (self.rest, self.next()) {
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
                self.copy_from(start);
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
                self.translation.push(')');
            }
            '|' => {
                *group = Group { earlier_copies: group.most_copies(), last_copies: None };
                self.translation.push('|');
            }
            '[' => {
                self.class()?;
                group.add(1);
            }
            '\\' if self.skip("Q") => {
                let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
                self.rest = rest;
                for character in quoted.chars() {
                    self.write(&Member::Character(character.into()));
                    group.add(1);
                }
            }
            '\\' => {
                let member = match ["A", "z", "b", "B"].into_iter().find(|it| self.skip(it)) {
                    Some(anchor) => Member::Class(format!("(?-u:\\{anchor})")),
                    None => self.escape()?,
                };
                self.write(&member);
                group.add(1);
            }
            '.' | '^' | '$' => {
                self.translation.push(first);
                group.add(1);
            }
            _ => {
                self.write(&Member::Character(first.into()));
                group.add(1);
            }
        }
        Ok(())
    }

    /// After `{`. None if no count follows, which makes the brace an ordinary character.
    fn count(&mut self) -> Result<Option<u32>, Fault> {
        let mut ahead = Reader::of(self.rest);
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
        let start = self.rest;
        self.translation.push('(');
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
            Some(end @ (':' | ')')) if !clears_nothing => {
                self.copy_from(start);
                Ok(end == ':')
            }
            _ => Err("`(?` takes only a name, or the flags i, m, s and U"),
        }
    }

    /// After `[`.
    fn class(&mut self) -> Result<(), Fault> {
        let opening = if self.skip("^") { "[^" } else { "[" };
        self.translation += opening;
        loop {
            let start = self.rest;
            if self.named_class()? {
                self.copy_from(start);
            } else {
                self.member_or_range()?;
            }
            if self.skip("]") {
                self.translation.push(']');
                return Ok(());
            }
        }
    }

    fn member_or_range(&mut self) -> Result<(), Fault> {
        let first = self.class_member()?;
        self.write(&first);
        if let Member::Character(low) = first
            && !self.rest.starts_with("-]")
            && self.skip("-")
        {
            let last = self.class_member()?;
            if !matches!(last, Member::Character(high) if high >= low) {
                return Err("a range in `[…]` runs backwards, or ends in a class such as `\\w`");
            }
            self.translation.push('-');
            self.write(&last);
        }
        Ok(())
    }

    /// Reads one such as `[:alpha:]`, if it comes next.
    fn named_class(&mut self) -> Result<bool, Fault> {
        let mut ahead = Reader::of(self.rest);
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

    fn class_member(&mut self) -> Result<Member, Fault> {
        match self.next().ok_or(OPEN_CLASS)? {
            '\\' => self.escape(),
            plain => Ok(Member::Character(plain.into())),
        }
    }

    /// After `\`.
    fn escape(&mut self) -> Result<Member, Fault> {
        let is_octal = |c: char| c.is_digit(8);
        let code = match self.next().ok_or("it ends in a `\\`")? {
            letter @ ('d' | 'D' | 's' | 'S' | 'w' | 'W') => return Ok(ascii_class(letter)),
            letter @ ('p' | 'P') => return self.unicode_class(letter == 'P'),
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
        Ok(Member::Character(code))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.skip("{") {
            return Some(self.next()?.to_digit(16)? * 16 + self.next()?.to_digit(16)?);
        }
        let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
        (self.skip("}") && code <= char::MAX.into()).then_some(code)
    }

    /// After `\p`. Which long names there are depends on the version of Go, so any passes.
    fn unicode_class(&mut self, is_negated: bool) -> Result<Member, Fault> {
        const NO_CLASS: Fault = "`\\p` is not followed by a Unicode class";
        let (name, is_negated) = match self.next().ok_or(NO_CLASS)? {
            '{' => {
                let is_negated = is_negated != self.skip("^");
                let name = self.take_while(|c| c != '}');
                if !name.contains(char::is_alphabetic) || !self.skip("}") {
                    return Err(NO_CLASS);
                }
                (name.to_owned(), is_negated)
            }
            letter if "CLMNPSZ".contains(letter.to_ascii_uppercase()) => {
                (letter.into(), is_negated)
            }
            _ => return Err(NO_CLASS),
        };
        let class = format!("\\{}{{{name}}}", if is_negated { 'P' } else { 'p' });
        Ok(Member::Class(match self.alphabet {
            Alphabet::Ascii => format!("[{class}&&[:ascii:]]"),
            Alphabet::Unicode => class,
        }))
    }
}

/// Go's `\d`, `\s` and `\w` know only ASCII. A capital negates.
fn ascii_class(letter: char) -> Member {
    let members = match letter.to_ascii_lowercase() {
        'd' => "0-9",
        's' => r"\t\n\f\r ",
        _ => "0-9A-Za-z_",
    };
    Member::Class(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" }))
}
