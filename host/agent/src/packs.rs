//! Finds the pack for a live tool list.

use std::collections::HashMap;
use std::sync::Arc;

use groundgate_compile::{Capability, Options, OwnedPack, Policy, ToolList};

use crate::Error;

/// How many different tool lists are remembered.
const CACHED_LISTS: usize = 128;

/// A pack, and which of its tools and parameters are there.
#[derive(Debug)]
pub struct Setup {
    /// The pack.
    pub pack: Arc<OwnedPack>,
    /// What to tell a new gate. What is not listed is as the pack says.
    pub availability: Vec<(Capability, bool)>,
}

/// A policy's packs. A list that only lacks tools or parameters uses the usual pack; any other gets its own.
#[derive(Debug)]
pub struct Packs {
    /// None if there is only a finished pack.
    source: Option<(Policy, Options)>,
    usual: Option<Arc<Setup>>,
    by_list: HashMap<Box<str>, Arc<Setup>>,
}

impl Packs {
    /// `tools` are those of conversations that bring none, and the catalogue of a policy that has none.
    pub fn of_policy(
        policy: Policy,
        tools: Option<ToolList>,
        options: Options,
    ) -> Result<Self, groundgate_compile::Error> {
        let (policy, tools) = match (policy.catalogue(), tools) {
            (None, Some(tools)) => (policy.with_catalogue(tools), None),
            (_, tools) => (policy, tools),
        };
        let usual = policy.catalogue().map(|_| policy.compile(tools.as_ref(), &options)).transpose()?;
        let usual = usual.map(|pack| Setup { pack: pack.into(), availability: Vec::new() }.into());
        Ok(Self { source: Some((policy, options)), usual, by_list: HashMap::new() })
    }

    /// A finished pack, which takes only lists that it fits.
    pub fn of_pack(pack: OwnedPack, tools: Option<ToolList>) -> Result<Self, Error> {
        let usual = Setup { pack: pack.into(), availability: Vec::new() };
        let mut packs = Self { source: None, usual: Some(usual.into()), by_list: HashMap::new() };
        if let Some(tools) = tools {
            packs.usual = Some(packs.set_up(&tools)?.into());
        }
        Ok(packs)
    }

    /// For a tool list as JSON, or for the usual tools.
    pub fn get(&mut self, tools: Option<&str>) -> Result<Arc<Setup>, Error> {
        let Some(tools) = tools else { return self.usual.clone().ok_or(groundgate_compile::Error::NoTools.into()) };
        if let Some(setup) = self.by_list.get(tools) {
            return Ok(setup.clone());
        }
        let setup = Arc::new(self.set_up(&ToolList::parse("tools", tools)?)?);
        if self.by_list.len() == CACHED_LISTS {
            self.by_list.clear();
        }
        self.by_list.insert(tools.into(), setup.clone());
        Ok(setup)
    }

    fn set_up(&self, tools: &ToolList) -> Result<Setup, Error> {
        let usual = self.usual.as_ref().map(|usual| (&usual.pack, tools.availability(usual.pack.pack())));
        match (usual, &self.source) {
            (Some((pack, Ok(availability))), _) => Ok(Setup { pack: pack.clone(), availability }),
            (_, Some((policy, options))) => {
                Ok(Setup { pack: policy.compile(Some(tools), options)?.into(), availability: Vec::new() })
            }
            (usual, None) => Err(Error::NotInPack(usual.and_then(|(_, fit)| fit.err()).unwrap_or_default().to_owned())),
        }
    }
}
