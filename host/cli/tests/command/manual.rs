//! Follows pages of the manual as a reader does.
//!
//! A block after `<!-- write FILE -->` is saved, one after `<!-- append FILE -->` is added to the file, and after
//! `<!-- merge FILE -->` each of its parts goes under its heading there. In a `console` block each command is run, and
//! has to print the lines that follow it.

use std::path::Path;

use crate::harness::{ROOT, folder, run_in};

fn save(how: &str, path: &Path, block: &str) {
    let mut text = if how == "write" { String::new() } else { std::fs::read_to_string(path).unwrap() };
    for part in block.split_inclusive("\n\n") {
        match part.split_once('\n').filter(|_| how == "merge") {
            Some((heading, _)) => {
                let heading = format!("\n{heading}\n");
                assert!(text.contains(&heading), "{heading} is not in {}", path.display());
                text = text.replacen(&heading, &format!("\n{}\n", part.trim_end()), 1);
            }
            None => text += part,
        }
    }
    std::fs::write(path, text).unwrap();
}

/// `tools` takes the place of the page's own tools.json.
fn follow(page: &str, tools: Option<&str>) {
    let (page, folder) = (std::fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap(), folder(&[]));
    let shop = folder.path().join("examples/shop");
    std::fs::create_dir_all(&shop).unwrap();
    for file in std::fs::read_dir(format!("{ROOT}/examples/shop")).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), shop.join(file.file_name())).unwrap();
    }
    let (parts, mut commands) = (Vec::from_iter(page.split("```")), 0);
    for [prose, code] in parts.as_chunks().0 {
        let (language, block) = code.split_once('\n').unwrap();
        let order = prose.trim_end().strip_suffix(" -->").and_then(|text| text.rsplit_once("<!-- ")?.1.split_once(' '));
        if let Some((how, file)) = order {
            save(how, &folder.path().join(file), tools.filter(|_| file == "tools.json").unwrap_or(block));
        }
        for run in block.split("$ groundgate ").skip(1).filter(|_| language == "console") {
            let (arguments, shown) = run.split_once('\n').unwrap();
            let ran = run_in(&folder, arguments);
            let printed = ran.out + &ran.err;
            for line in shown.lines() {
                assert!(printed.contains(line.trim_end_matches('…')), "{arguments}: {line}\nis not in\n{printed}");
            }
            assert_eq!(ran.status != 0, shown.contains("FAILED") || shown.contains('×'), "{arguments}: {printed}");
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_pages_with_commands_do_what_they_say() {
    ["tutorial.md", "reference.md", "compare.md", "tuning.md", "diff.md"].iter().for_each(|page| follow(page, None));
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn the_tutorial_works_on_the_whole_list_that_its_tools_are_from() {
    let path = format!("{}/suites/tool-lists/bfcl-vehicle-control.json", std::env::var("GROUNDGATE_SHARED").unwrap());
    follow("tutorial.md", Some(&std::fs::read_to_string(path).unwrap()));
}
