//! Tells options from operands, as a row of the table says; start at [`Reading::of`].

use picket_shell::syntax::Arena;

use crate::table::{Program, Role, Style, role_at};
use crate::value::{Arg, is_certain, is_gap};

/// The words of one call, sorted.
pub(crate) struct Reading<'t> {
    /// The row of the innermost subcommand, or else the program's.
    pub row: &'static Program,
    /// The rows around it, outermost first.
    pub parents: Vec<&'static Program>,
    pub subcommand: String,
    pub options: Vec<Given<'t>>,
    /// Those that chose `row` come first, one for each parent.
    pub operands: Vec<Arg<'t>>,
    /// How many operands came before `--`, if it was given.
    pub separator: Option<usize>,
}

/// One option that was given.
pub(crate) struct Given<'t> {
    /// All its names, separated by `|`.
    names: &'t str,
    /// An option that its row does not list has the next word here, which is also an operand.
    pub value: Option<Arg<'t>>,
    pub role: Role,
    pub is_listed: bool,
    /// How many operands came before it, the subcommand's words included.
    pub position: usize,
}

impl<'t> Given<'t> {
    pub(crate) fn names(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        self.names.split(['|'])
    }

    /// Whether it has one of `names`, which are separated by spaces.
    pub(crate) fn is(&self, names: &str) -> bool {
        self.names().any(|name| entry_of(names, name).is_some())
    }
}

/// An option as a row lists it.
#[derive(Clone, Copy)]
struct Listed {
    names: &'static str,
    takes_next: bool,
    takes_attached: bool,
    role: Role,
}

impl Listed {
    fn new(entry: &'static str, role: Role) -> Self {
        let names = entry.strip_suffix([':', '=']).unwrap_or(entry);
        Self { names, takes_next: entry.ends_with(':'), takes_attached: names != entry, role }
    }
}

/// The entry of a column that has exactly this name.
fn entry_of<'a>(column: &'a str, name: &str) -> Option<&'a str> {
    let (bytes, last) = (column.as_bytes(), *name.as_bytes().last()?);
    let start = memchr::memchr_iter(last, bytes).find_map(|end| {
        let start = (end + 1).checked_sub(name.len())?;
        let is_whole = (start == 0 || matches!(bytes[start - 1], b' ' | b'|'))
            && matches!(bytes.get(end + 1), None | Some(b' ' | b'|' | b':' | b'='));
        (is_whole && &bytes[start..=end] == name.as_bytes()).then_some(start)
    })?;
    let start = bytes[..start].iter().rposition(|byte| *byte == b' ').map_or(0, |space| space + 1);
    column[start..].split([' ']).next()
}

fn is_signal(name: &str) -> bool {
    const NAMES: &str = "kill term hup int quit stop cont abrt usr1 usr2 segv alrm tstp winch pipe";
    let name = name.to_ascii_lowercase();
    name.parse::<u8>().is_ok() || entry_of(NAMES, name.trim_start_matches("sig")).is_some()
}

struct Reader<'a, 't> {
    reading: Reading<'t>,
    rest: &'a [Arg<'t>],
    arena: &'t Arena,
}

impl<'t> Reading<'t> {
    /// Reads `words`, of which the first is the program.
    pub(crate) fn of(row: &'static Program, words: &[Arg<'t>], arena: &'t Arena) -> Self {
        let reading = Self {
            row,
            parents: Vec::new(),
            subcommand: String::new(),
            options: Vec::new(),
            operands: Vec::new(),
            separator: None,
        };
        let mut reader = Reader { reading, rest: words.get(1..).unwrap_or(&[]), arena };
        let mut takes_options = true;
        if row.style == Style::Tar {
            reader.letters();
        }
        while let Some(word) = reader.next() {
            if takes_options && word.text == "--" && reader.reading.row.style != Style::Bare {
                reader.reading.separator = Some(reader.reading.operands.len());
                takes_options = false;
            } else if takes_options && reader.option(word) {
                takes_options =
                    reader.reading.options.last().is_none_or(|it| it.role != Role::Command);
            } else {
                takes_options &= reader.operand(word);
            }
        }
        reader.cancel();
        reader.reading
    }

    /// The operands after the subcommand.
    pub(crate) fn own_operands(&self) -> &[Arg<'t>] {
        &self.operands[self.parents.len()..]
    }

    /// Whether it only asks for help, a version or a preview.
    pub(crate) fn is_preview(&self) -> bool {
        self.options.iter().any(|option| option.role == Role::Preview)
    }
}

impl<'a, 't> Reader<'a, 't> {
    fn next(&mut self) -> Option<&'a Arg<'t>> {
        self.rest.split_off_first()
    }

    /// Returns whether options may follow.
    fn operand(&mut self, word: &Arg<'t>) -> bool {
        let reading = &mut self.reading;
        let (row, index) = (reading.row, reading.own_operands().len());
        reading.operands.push(word.clone());
        if index == 0 && !row.subcommands.is_empty() {
            let is_caseless = matches!(row.style, Style::Cmd | Style::PowerShell);
            let name = if is_caseless { &word.word().to_lowercase() } else { word.word() };
            let child = row.subcommands.iter().find(|child| child.is_named(name));
            if child.is_some() || reading.parents.is_empty() && row.operands.is_empty() {
                let space = if reading.subcommand.is_empty() { "" } else { " " };
                let first_name = child.and_then(|child| child.names.split('|').next());
                reading.subcommand.extend([space, first_name.unwrap_or(name)]);
                reading.parents.push(row);
                reading.row = child.unwrap_or(&crate::table::OTHER);
                return true;
            }
        }
        !row.is_in_order && !matches!(role_at(row.operands, index), Role::Command | Role::Joined)
    }

    /// The style of a subcommand that has no row is its program's.
    fn style(&self) -> Style {
        let Reading { row, parents, .. } = &self.reading;
        parents.last().filter(|_| !row.is_known()).unwrap_or(row).style
    }

    fn columns(&self) -> impl Iterator<Item = (&'static str, Role)> {
        let parents = self.reading.parents.iter().rev().filter(|row| !row.is_in_order);
        std::iter::once(&self.reading.row).chain(parents).flat_map(|row| row.columns())
    }

    fn exactly(&self, name: &str) -> Option<Listed> {
        self.columns().find_map(|(column, role)| Some(Listed::new(entry_of(column, name)?, role)))
    }

    /// The option that `name` is, or is the start of and no other.
    fn abbreviated(&self, name: &str) -> Option<Listed> {
        self.exactly(name).or_else(|| {
            let mut candidates = self
                .columns()
                .flat_map(|(column, role)| column.split(' ').map(move |it| Listed::new(it, role)))
                .filter(|listed| listed.names.split('|').any(|it| it.starts_with(name)));
            let first = candidates.next()?;
            candidates.all(|other| entry_of(first.names, other.names).is_some()).then_some(first)
        })
    }

    /// Reads `word` if it is an option.
    fn option(&mut self, word: &Arg<'t>) -> bool {
        let (text, style) = (word.text, self.style());
        let split = |separator| {
            text.split_once(separator).map_or((word.word(), None), |it| (it.0, Some(it.1)))
        };
        match (style, text.as_bytes()) {
            (Style::Cmd, [b'/' | b'-', _, ..]) => return self.switches(word),
            (Style::PowerShell, [b'-', b'a'..=b'z' | b'A'..=b'Z' | b'?', ..]) => {
                let (name, value) = split(':');
                let name = self.arena.alloc_str(&name.to_lowercase());
                let listed = self.abbreviated(name);
                let is_off = value.is_some_and(|it| {
                    ["$false", "false", "0"].iter().any(|no| no.eq_ignore_ascii_case(it))
                });
                if !is_off || listed.is_some_and(|it| it.takes_attached) {
                    self.add(word, name, listed, value);
                }
            }
            (Style::Bare | Style::PowerShell | Style::Cmd, _) => return false,
            (Style::Gnu | Style::Tar, [b'-', b'-', _, ..]) => {
                let (name, value) = split('=');
                let is_whole = matches!(name, "--" | "--help" | "--version");
                let listed = if is_whole { self.exactly(name) } else { self.abbreviated(name) };
                self.add(word, name, listed, value);
            }
            (_, [b'-', b'-', _, ..]) | (Style::Words, [b'-', _, ..]) => {
                let (name, value) = split('=');
                self.add(word, name, self.exactly(name), value);
            }
            (Style::Keys, _) if text.contains('=') => {
                let (name, value) = split('=');
                self.add(word, name, self.exactly(name), value);
            }
            (Style::Signal, [b'-', ..]) if is_signal(&text[1..]) => {
                self.add(word, "--signal", self.exactly("--signal"), Some(&text[1..]));
            }
            (_, [b'-', _, ..]) => self.bundle(word),
            (_, b"-") if let Some(listed) = self.exactly("-") => {
                self.add(word, text, Some(listed), None);
            }
            _ => return false,
        }
        true
    }

    /// The `czf` of `tar czf file`.
    fn letters(&mut self) {
        let is_letters =
            |text: &str| text.len() < 32 && text.bytes().all(|it| it.is_ascii_alphabetic());
        let Some(word) = self.rest.first().filter(|word| is_letters(word.text)) else { return };
        self.next();
        for letter in word.text.bytes() {
            let name = self.short_name(letter);
            self.add(word, name, self.exactly(name), None);
        }
    }

    fn short_name(&self, letter: u8) -> &'t str {
        str::from_utf8(self.arena.alloc([b'-', letter])).unwrap_or("")
    }

    /// `-abc`, where the first letter that takes a value has the rest.
    fn bundle(&mut self, word: &Arg<'t>) {
        let (text, whole) = (word.text, word.word());
        if whole.len() > 2 {
            let listed = self.exactly(whole);
            if listed.is_some() || whole[1..].bytes().all(|byte| byte.is_ascii_digit()) {
                return self.add(word, whole, listed, None);
            } else if !self.reading.row.is_known() {
                // Nothing says that it is not one long name.
                let (name, value) =
                    text.split_once('=').map_or((whole, None), |it| (it.0, Some(it.1)));
                self.add(word, name, None, value);
            }
        }
        let mut seen = 0_u128;
        for (index, letter) in text.bytes().enumerate().skip(1) {
            if !letter.is_ascii_graphic() || letter == b'=' {
                return;
            } else if seen & 1 << letter != 0 {
                continue;
            }
            seen |= 1 << letter;
            let name = if index == 1 { &text[..2] } else { self.short_name(letter) };
            let (listed, rest) = (self.exactly(name), &text[index + 1..]);
            if listed.is_some_and(|it| it.takes_attached) && !rest.is_empty() {
                return self.add(word, name, listed, Some(rest));
            }
            self.add(word, name, listed, None);
        }
    }

    /// `/x`, `/x:value`, `/x/y`, or `//x` as Git Bash needs it. Returns false for a path.
    fn switches(&mut self, word: &Arg<'t>) -> bool {
        let text = word.text.trim_start_matches(['/', '-']);
        let (names, value) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
        let name_of = |name: &str| &*self.arena.alloc_str(&["/", &name.to_lowercase()].concat());
        let names: Vec<_> = names.split('/').map(name_of).collect();
        let is_switch = |name: &&str| name.len() == 2 || self.exactly(name).is_some();
        if names.len() > 1 && !names.iter().all(is_switch) || names[0].contains(is_gap) {
            return false;
        }
        for (index, name) in names.iter().enumerate() {
            self.add(word, name, self.exactly(name), value.filter(|_| index + 1 == names.len()));
        }
        true
    }

    fn add(
        &mut self,
        word: &Arg<'t>,
        name: &'t str,
        listed: Option<Listed>,
        attached: Option<&'t str>,
    ) {
        let value = match (attached, listed) {
            (Some(text), _) => Some(word.with(text)),
            (None, Some(listed)) => listed.takes_next.then(|| self.next().cloned()).flatten(),
            (None, None) => self
                .rest
                .first()
                .filter(|it| name == word.text && !it.text.starts_with('-'))
                .cloned(),
        };
        let role = listed.map_or_else(|| self.usual_role(name), |listed| listed.role);
        let is_off = role == Role::Preview
            && (!is_certain(word.text) || matches!(attached, Some("false" | "none" | "no" | "0")));
        self.reading.options.push(Given {
            names: listed.map_or(name, |listed| listed.names),
            value,
            role: if is_off { Role::Text } else { role },
            is_listed: listed.is_some(),
            position: self.reading.operands.len(),
        });
    }

    /// What an option means to any program that does not say otherwise.
    fn usual_role(&self, name: &str) -> Role {
        let reading = &self.reading;
        let is_preview = match name {
            // `install x --version 2` picks one.
            "--version" => reading.operands.is_empty(),
            "/?" => true,
            "-?" if self.style() == Style::PowerShell => true,
            // On macOS these are only more files to delete.
            "--help" | "-?" | "--dry-run" | "--dryrun" => {
                reading.own_operands().is_empty() || !reading.row.operands.contains(&Role::Delete)
            }
            "-wh" | "-wha" | "-what" | "-whati" | "-whatif" | "-wi" => {
                self.style() == Style::PowerShell
            }
            _ => false,
        };
        if is_preview { Role::Preview } else { Role::Text }
    }

    /// Drops each `--name` that a later `--no-name` takes back, and the other way round.
    fn cancel(&mut self) {
        if !self.reading.options.iter().any(|option| option.names.contains("--no-")) {
            return;
        }
        let (mut options, mut cancelled) = (std::mem::take(&mut self.reading.options), Vec::new());
        options.reverse();
        options.retain(|option| {
            let is_kept = !cancelled.contains(&option.names);
            let opposite = option.names().find_map(|name| match name.strip_prefix("--no-") {
                Some(rest) => Some(["--", rest].concat()),
                None => Some(["--no-", name.strip_prefix("--")?].concat()),
            });
            let opposite = opposite.and_then(|name| match self.exactly(&name) {
                Some(listed) => Some(listed.names),
                None => (name == "--dry-run").then_some("--dry-run"),
            });
            cancelled.extend(opposite.filter(|names| is_kept && !cancelled.contains(names)));
            is_kept
        });
        options.reverse();
        self.reading.options = options;
    }
}
