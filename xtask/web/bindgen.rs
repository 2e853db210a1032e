//! `bindgen WASM FOLDER` does what `wasm-bindgen --target web --remove-name-section` does.

use anyhow::Context;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let argument = |at| std::env::args_os().nth(at).context("usage: bindgen WASM FOLDER");
    let mut bindgen = Bindgen::new();
    bindgen.input_path(argument(1)?).web(true)?.omit_default_module_path(false);
    bindgen.demangle(false).remove_name_section(true).generate(argument(2)?)
}
