//! The flags that place resources. Each takes several values.

use glissa::{ResourceKind, Stage};

use super::Flags;
use super::names::backing_named;
use crate::Failure;
use crate::arguments::{Arguments, number};

impl Flags {
    /// `[stage] base`, or `[stage] base set base set …`
    pub(super) fn shift(&mut self, kind: ResourceKind, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let stage = arguments.next_if(Stage::from_suffix);
        let mut next = Some(arguments.number(flag)?);
        while let Some(base) = next {
            let set = arguments.next_if(number);
            self.change(|compiler| compiler.shift_bindings(kind, stage, set, base));
            next = set.and_then(|_| arguments.next_if(number));
        }
        Ok(())
    }

    /// `[stage] set`, or `[stage] register set binding …`
    pub(super) fn resource_sets(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let stage = arguments.next_if(Stage::from_suffix);
        if let Some(set) = arguments.next_if(number) {
            self.change(|compiler| compiler.default_set(stage, set));
            return Ok(());
        }
        self.warnings.push("the names after `--rsb` are those of HLSL registers, so they place nothing in GLSL");
        loop {
            let _register = arguments.value(flag)?;
            let _set = arguments.number(flag)?;
            let _binding = arguments.number(flag)?;
            // Another triple follows if a name and a number do. Otherwise the next word is a flag or a file.
            let mut rest = arguments.rest();
            if rest.next().is_none_or(|word| word.starts_with('-')) || rest.next().and_then(number).is_none() {
                return Ok(());
            }
        }
    }

    /// `name set binding`
    pub(super) fn default_uniform_block(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let name = arguments.value(flag)?;
        let set = arguments.number(flag)?;
        let binding = arguments.number(flag)?;
        self.change(|compiler| compiler.default_uniform_block(name, set, binding));
        Ok(())
    }

    /// `name set`
    pub(super) fn atomic_counter_blocks(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let name = arguments.value(flag)?;
        let set = arguments.number(flag)?;
        self.change(|compiler| compiler.atomic_counter_blocks(name, set));
        Ok(())
    }

    /// `name backing`
    pub(super) fn block_backing(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let name = arguments.value(flag)?;
        let backing = backing_named(flag, &arguments.value(flag)?)?;
        self.change(|compiler| compiler.block_backing(name, backing));
        Ok(())
    }

    /// `name:location`
    pub(super) fn uniform_location(&mut self, pair: &str) -> Result<(), Failure> {
        let pair = pair.split_once(':').and_then(|(name, location)| Some((name, number(location)?)));
        let (name, location) = pair.ok_or("write `-u` as `-uname:location`")?;
        self.change(|compiler| compiler.uniform_location(name, location));
        Ok(())
    }
}
