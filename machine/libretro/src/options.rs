//! A core's options: which there are, and the values that it is given.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::{CStr, CString},
};

/// Options' values by their keys.
pub(crate) type Values = BTreeMap<String, String>;

/// One of a core's options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoreOption {
    /// What it is stored under.
    pub key: String,
    /// For the frontend's menus.
    pub name: String,
    /// It may be empty.
    pub description: String,
    /// The key of an [`OptionCategory`].
    pub category: Option<String>,
    /// Each with its label, if it has one.
    pub values: Vec<(String, Option<String>)>,
    /// One of those.
    pub default: String,
    /// Whether the frontend's menus should show it now.
    pub is_visible: bool,
}

impl CoreOption {
    fn allows(&self, value: &str) -> bool {
        self.values.iter().any(|(allowed, _)| allowed == value)
    }

    /// From libretro's first form of option, which is `Name; default|other|other`.
    pub(crate) fn from_variable(key: String, definition: &str) -> Option<Self> {
        let (name, values) = definition.split_once(';')?;
        let values = Vec::from_iter(values.trim_start().split('|').map(|value| (value.to_owned(), None)));
        let default = values[0].0.clone();
        Some(Self {
            key,
            name: name.into(),
            description: String::new(),
            category: None,
            values,
            default,
            is_visible: true,
        })
    }
}

/// A group of options in the frontend's menus.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "as in `CoreOption`")]
pub struct OptionCategory {
    pub key: String,
    pub name: String,
    pub description: String,
}

/// Where the player's choices come from while a game loads.
pub trait OptionSource {
    /// The core has these options. It is called before [`Self::value`], and again whenever they change.
    fn declare(&mut self, options: &[CoreOption], categories: &[OptionCategory]);

    /// The player's choice. With none, the core's default counts.
    fn value(&mut self, key: &str) -> Option<String>;
}

impl OptionSource for Values {
    fn declare(&mut self, _: &[CoreOption], _: &[OptionCategory]) {}

    fn value(&mut self, key: &str) -> Option<String> {
        self.get(key).cloned()
    }
}

/// The options of one running copy of a core.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) declared: Vec<CoreOption>,
    pub(crate) categories: Vec<OptionCategory>,
    /// Each is one that its option allows, so a peer can't give the core any other text.
    values: Values,
    /// Every value that the core has been given. It may keep the pointer, so none is dropped before the core is.
    given: BTreeSet<CString>,
    has_unseen_change: bool,
}

impl Options {
    pub(crate) fn values(&self) -> &Values {
        &self.values
    }

    pub(crate) fn find(&self, key: &str) -> Option<&CoreOption> {
        self.declared.iter().find(|option| option.key == key)
    }

    pub(crate) fn declare(&mut self, options: Vec<CoreOption>, categories: Vec<OptionCategory>) {
        let value_of = |option: &CoreOption| {
            self.values.get(&option.key).filter(|value| option.allows(value)).unwrap_or(&option.default).clone()
        };
        self.values = options.iter().map(|option| (option.key.clone(), value_of(option))).collect();
        self.declared = options;
        self.categories = categories;
    }

    /// Tells `source` which options there are, and takes their values from it.
    pub(crate) fn read_from(&mut self, source: &mut dyn OptionSource) {
        source.declare(&self.declared, &self.categories);
        for option in &self.declared {
            if let Some(value) = source.value(&option.key).filter(|value| option.allows(value)) {
                self.values.insert(option.key.clone(), value);
            }
        }
    }

    pub(crate) fn allows(&self, key: &str, value: &str) -> bool {
        self.find(key).is_some_and(|option| option.allows(value))
    }

    /// Returns whether that is a change. A value that the option doesn't have is ignored.
    pub(crate) fn set(&mut self, key: &str, value: &str) -> bool {
        let is_change = self.values.get(key).is_some_and(|old| old != value) && self.allows(key, value);
        if is_change {
            self.values.insert(key.into(), value.into());
            self.has_unseen_change = true;
        }
        is_change
    }

    /// Returns whether that is a change.
    pub(crate) fn set_visible(&mut self, key: &str, is_visible: bool) -> bool {
        let option = self.declared.iter_mut().find(|option| option.key == key);
        option.is_some_and(|option| std::mem::replace(&mut option.is_visible, is_visible) != is_visible)
    }

    /// For the core. The text stays where it is for as long as these options do.
    pub(crate) fn give(&mut self, key: &str) -> Option<&CStr> {
        let value = CString::new(self.values.get(key)?.as_str()).ok()?;
        self.given.insert(value.clone());
        self.given.get(&value).map(CString::as_c_str)
    }

    /// For the core: whether a value has changed since it last asked.
    pub(crate) fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_unseen_change)
    }
}
