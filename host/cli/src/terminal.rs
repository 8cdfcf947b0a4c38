//! Text from files stays text: it never gets to move the cursor, set a colour or reorder a line.

use std::fmt::Display;

use groundgate_compile::Error;
use miette::{Diagnostic, Report};

fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with control characters spelled out.
pub(crate) fn plain(text: impl Display) -> String {
    let mut line = String::new();
    for character in text.to_string().chars() {
        match character {
            '\n' | '\r' | '\t' => line.push(' '),
            _ if is_command(character) => line.extend(character.escape_unicode()),
            _ => line.push(character),
        }
    }
    line
}

pub(crate) fn print_error(error: &Report) {
    let Some(Error::Policy(mistakes)) = error.downcast_ref() else {
        anstream::eprintln!("error: {}", plain(format_args!("{error:#}")));
        error.help().into_iter().for_each(|help| anstream::eprintln!(" help: {}", plain(help)));
        return;
    };
    // Drawn without colour, so that whatever escapes are left can only have come from the file.
    let handler =
        miette::GraphicalReportHandler::new_themed(miette::GraphicalTheme::unicode_nocolor()).with_wrap_lines(false);
    for mistake in mistakes {
        let mut drawn = String::new();
        let _ = handler.render_report(&mut drawn, mistake as &dyn Diagnostic);
        drawn.lines().for_each(|line| anstream::eprintln!("{}", plain(line)));
    }
}

/// "1 check", "2 checks".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
