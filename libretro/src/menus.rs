//! What a core puts in the frontend's menus.

use contra_info::{Category, CoreOption};

/// A core's options, on their pages.
#[derive(Clone, Default, Hash)]
pub struct OptionMenu {
    /// In the menu's order.
    pub categories: Vec<MenuCategory>,
    /// In the menu's order.
    pub options: Vec<MenuOption>,
}

/// A page of options.
#[derive(Clone, Hash)]
pub struct MenuCategory {
    /// What its options name it by.
    pub key: String,
    /// Its name in the menu.
    pub label: String,
    /// The text below that.
    pub help: String,
}

/// One option.
#[derive(Clone, Hash)]
pub struct MenuOption {
    /// Its name in option files.
    pub key: String,
    /// Its name in the menu.
    pub label: String,
    /// The text below that.
    pub help: String,
    /// The key of its page, or empty.
    pub category: String,
    /// Each value and its label.
    pub values: Vec<(String, String)>,
    /// One of the values.
    pub default: String,
}

/// What the menu calls a button or an axis. The numbers are libretro's.
#[derive(Clone, Hash)]
#[allow(missing_docs, reason = "they are named as in `retro_input_descriptor`")]
pub struct ButtonLabel {
    pub port: u32,
    pub device: u32,
    pub index: u32,
    pub id: u32,
    pub label: String,
}

impl OptionMenu {
    /// Those of Contra's options, and the pages that they are on.
    pub fn of(options: &[CoreOption]) -> Self {
        let key_of = |category: Category| format!("{category:?}").to_lowercase();
        let is_used = |category: &Category| options.iter().any(|option| option.category == *category);
        let page =
            |category| MenuCategory { key: key_of(category), label: category.label().into(), help: String::new() };
        let entry = |option: &CoreOption| MenuOption {
            key: option.key.into(),
            label: option.label.into(),
            help: option.help.into(),
            category: key_of(option.category),
            values: option.values.iter().map(|&(value, label)| (value.into(), label.into())).collect(),
            default: option.values[0].0.into(),
        };
        Self {
            categories: Category::ALL.into_iter().filter(is_used).map(page).collect(),
            options: options.iter().map(entry).collect(),
        }
    }
}
