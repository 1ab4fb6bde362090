//! Times `friction-models` beside its peers. The script `run` builds and starts it.

mod batch;
mod cpp;
mod grains;
mod large;
mod lugre_block;
mod mechanisms;
mod plain;
mod python;
mod timing;
mod workload;

use std::path::Path;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [section, work] = &arguments[..] else { bail!("start this with benches/peers/run") };
    match section.as_str() {
        "batch" => batch::compare(Path::new(work)),
        "grains" => grains::compare(Path::new(work)),
        "large" => large::compare(),
        "lugre" => lugre_block::compare(Path::new(work)),
        "mechanisms" => mechanisms::compare(Path::new(work)),
        other => {
            bail!(
                "there is no section {other:?}; choose batch, grains, large, lugre, mechanisms or fit"
            )
        }
    }
}
