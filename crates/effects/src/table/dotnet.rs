//! The .NET methods that PowerShell calls. `[type]::name` is one type's, and `.name` is any
//! object's, which gets that object as its input.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::Role::{Delete, Read, Text, Write};
use super::cmdlet::{piped, spread};
use super::cmdlets_system::{download, start, upload};
use super::windows::kill;
use super::{Program, Style, builtin};
use crate::run::{Run, Shell};
use crate::value::{Arg, HOME, is_gap};
use crate::windows::{mapped, set_environment, variable};

const fn method(names: &'static str) -> Program {
    builtin(names).style(Style::Bare)
}

pub(super) const PROGRAMS: &[Program] = &[
    method("[io.file]::delete").operands(&[Delete]),
    method("[io.directory]::delete").operands(&[Delete, Text]).quirk(|run| run.recursive = is_true(run.operands.get(1))),
    method("[microsoft.visualbasic.fileio.filesystem]::deletedirectory").operands(&[Delete, Text]).quirk(|run| run.recursive = true),
    method(".delete").quirk(|run| {
        run.recursive = is_true(run.operands.first());
        for file in &known_objects(run) {
            run.delete(file);
        }
    }),
    method(".kill").quirk(|run| known_objects(run).iter().for_each(|name| kill(run, name, true))),
    method("[io.file]::readalltext|[io.file]::readalllines|[io.file]::readallbytes|[io.file]::readlines|[io.file]::openread|[io.file]::opentext|[io.streamreader]::new")
        .operands(&[Read, Text]),
    method("[io.file]::writealltext|[io.file]::writealllines|[io.file]::writeallbytes").quirk(|run| write(run, "replace")),
    method("[io.file]::appendalltext|[io.file]::appendalllines|[io.file]::appendtext").quirk(|run| write(run, "append")),
    method("[io.file]::create|[io.file]::createtext|[io.file]::openwrite|[io.streamwriter]::new").operands(&[Write, Text]),
    method("[io.file]::copy").quirk(|run| transfer(run, false)),
    method("[io.file]::move|[io.directory]::move").quirk(|run| transfer(run, true)),
    method("[io.directoryinfo]::new|[io.fileinfo]::new|[io.path]::getfullpath|[text.encoding]::getstring").quirk(|run| {
        run.output = run.operands.first().map(|it| it.text);
    }),
    method("[io.path]::combine|[io.path]::join").quirk(|run| {
        let (names, span) = (run.operands.iter().map(|it| it.text).collect::<Vec<_>>(), run.span());
        run.output = Some(crate::windows::join(run.world, &names, "/", &span));
    }),
    method("[io.path]::gettemppath").quirk(|run| run.output = Some(variable(run.world, "TEMP", "", &run.span()).text)),
    method("[environment]::getfolderpath").quirk(special_folder),
    method("[environment]::getenvironmentvariables").quirk(super::builtins::print_all),
    method("[environment]::getenvironmentvariable").quirk(|run| {
        let name = mapped(run.world, &first(run), str::to_uppercase);
        run.output = Some(variable(run.world, name.text, run.world.concat(&["$env:", name.text]), &name.span).text);
    }),
    method("[environment]::setenvironmentvariable").quirk(|run| {
        if let [name, value, ..] = run.operands {
            set_environment(run, name, value);
        }
    }),
    // What is decoded is taken for text, in UTF-8 or UTF-16.
    method("[convert]::frombase64string").quirk(|run| {
        let bytes = STANDARD.decode(first(run).text).ok();
        let text = bytes.map(|it| String::from_utf8_lossy(&it).replace('\0', ""));
        run.output = text.map(|text| run.world.literal(&text));
    }),
    // A block is made to be run.
    method("[scriptblock]::create|.invokescript").quirk(|run| run.code_in("powershell", &first(run), Shell::Same)),
    method("[diagnostics.process]::start").quirk(|run| {
        start(run, &first(run), &run.operands.get(1).cloned().unwrap_or_default(), false);
    }),
    method(".downloadstring|.downloaddata|.downloadstringtaskasync|.getstringasync|.getbytearrayasync|.getasync|[net.webclient]::openread|[net.webrequest]::create")
        .quirk(|run| download(run, &first(run), None)),
    method(".downloadfile|.downloadfileasync|.downloadfiletaskasync").quirk(|run| download(run, &first(run), run.operands.get(1))),
    method(".uploadstring|.uploaddata|.uploadvalues|.postasync|.putasync").quirk(|run| run.requests(&[&first(run)], true)),
    method(".uploadfile").quirk(|run| {
        if let [url, .., file] = run.operands {
            upload(run, url, file);
        }
    }),
];

/// A method that is named like a program may have no argument.
fn first<'t>(run: &Run<'_, 't>) -> Arg<'t> {
    run.operands.first().cloned().unwrap_or_default()
}

fn is_true(argument: Option<&Arg<'_>>) -> bool {
    argument.is_some_and(|it| !matches!(it.text, "" | "False" | "0"))
}

/// The objects whose method this is, less those that could be anything.
fn known_objects<'t>(run: &mut Run<'_, 't>) -> Vec<Arg<'t>> {
    let mut objects = spread(&piped(run));
    objects.retain(|it| !it.text.chars().all(is_gap) && !it.text.starts_with('['));
    objects
}

fn write(run: &mut Run<'_, '_>, how: &str) {
    let text = run.operands.get(1).map(|it| it.text).filter(|_| run.operands.len() == 2);
    run.store(&first(run), how, text);
}

fn transfer(run: &mut Run<'_, '_>, moves: bool) {
    run.recursive = run.call.program.contains("directory");
    if let [source, target, ..] = run.operands {
        run.transfer(std::slice::from_ref(source), target, false, moves);
    }
}

fn special_folder(run: &mut Run<'_, '_>) {
    const BELOW_HOME: &[(&str, &str)] = &[
        ("userprofile", ""),
        ("desktop", "/Desktop"),
        ("mydocuments", "/Documents"),
        ("personal", "/Documents"),
        ("mypictures", "/Pictures"),
        ("applicationdata", "/AppData/Roaming"),
        ("localapplicationdata", "/AppData/Local"),
        ("startup", "/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup"),
    ];
    let known = BELOW_HOME.iter().find(|it| it.0.eq_ignore_ascii_case(first(run).text));
    run.output = known.map(|it| run.world.concat(&[HOME, it.1]));
}
