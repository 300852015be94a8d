//! One menu of options: Contra's own, and then the inner core's.

use std::{collections::BTreeMap, path::PathBuf};

use contra_info::{LINK_CORE, LINK_CORE_OPTION, link_options};
use contra_inner_core::{CoreOption, OptionCategory, OptionSource};
use contra_libretro_edge::{
    Frontend, MenuCategory, MenuOption, OptionMenu, RetroArchConfig, read_settings_file, setting,
};
use contra_player::Notice;

use crate::{catalogue::CatalogueEntry, core_choice};

/// The id of the core that the player has chosen, unless they leave that to Contra Link.
pub(crate) fn chosen_core(frontend: &Frontend) -> Option<String> {
    let value = frontend.option(LINK_CORE_OPTION.key)?.trim().to_lowercase();
    let id = value.split("_libretro").next().unwrap_or_default();
    (!matches!(id, "" | "auto")).then(|| id.into())
}

/// Contra's own options, with the installed cores to choose from.
pub(crate) fn own_menu(catalogue: &[CatalogueEntry]) -> OptionMenu {
    let mut menu = OptionMenu::of(&link_options());
    if let Some(choice) = menu.options.iter_mut().find(|option| option.key == LINK_CORE_OPTION.key) {
        choice.values.extend(core_choice::installed(catalogue).map(|core| (core.id.clone(), core.name().into())));
    }
    menu
}

/// The text of the file in which RetroArch keeps that core's options.
fn read_options_file(frontend: &Frontend, core_name: &str) -> Option<String> {
    let beside_system_folder = frontend.system_folder().and_then(|folder| Some(folder.parent()?.join("config")));
    let folder: PathBuf = RetroArchConfig::find().map(|config| config.overrides_folder()).or(beside_system_folder)?;
    read_settings_file(&folder.join(core_name).join(core_name).with_added_extension("opt")).ok()
}

/// The menu while a game is loaded.
pub(crate) struct MergedOptions {
    frontend: Frontend,
    own_menu: OptionMenu,
    inner_options: Vec<CoreOption>,
    inner_categories: Vec<OptionCategory>,
    core_name: String,
    /// What the player has set when using the inner core by itself. Those values are the defaults here.
    inner_cores_file: String,
    /// What they had set in Contra Link before this game was loaded.
    own_file: String,
}

impl MergedOptions {
    pub(crate) fn new(frontend: &Frontend, catalogue: &[CatalogueEntry], core_name: &str) -> Self {
        Self {
            frontend: *frontend,
            own_menu: own_menu(catalogue),
            inner_options: Vec::new(),
            inner_categories: Vec::new(),
            core_name: core_name.into(),
            inner_cores_file: read_options_file(frontend, core_name).unwrap_or_default(),
            own_file: read_options_file(frontend, LINK_CORE.name).unwrap_or_default(),
        }
    }

    /// The player's value from the inner core's own file, if the option has such a value.
    fn carried_over<'a>(&'a self, option: &CoreOption) -> Option<&'a str> {
        setting(&self.inner_cores_file, &option.key).filter(|kept| option.values.iter().any(|(value, _)| value == kept))
    }

    /// For the first game in which the inner core's own file makes a difference.
    pub(crate) fn notice_of_carrying_over(&self) -> Option<Notice> {
        let is_news = |option: &CoreOption| {
            self.carried_over(option).is_some_and(|kept| kept != option.default)
                && setting(&self.own_file, &option.key).is_none()
        };
        let text = format!("Your options for {} are used here too. They are under Core Options.", self.core_name);
        self.inner_options.iter().any(is_news).then_some(Notice::TextFromEdge(text))
    }

    pub(crate) fn declare_to(&self, frontend: &Frontend) {
        // So that no key of a page is the same as one of Contra's.
        let page_key = |key: &str| format!("inner_{key}");
        let mut menu = self.own_menu.clone();
        menu.categories.extend(self.inner_categories.iter().map(|category| MenuCategory {
            key: page_key(&category.key),
            label: format!("{}: {}", self.core_name, category.name),
            help: category.description.clone(),
        }));
        menu.options.extend(self.inner_options.iter().map(|option| {
            let labelled =
                |(value, label): &(String, Option<String>)| (value.clone(), label.clone().unwrap_or(value.clone()));
            MenuOption {
                key: option.key.clone(),
                label: option.name.clone(),
                help: option.description.clone(),
                category: option.category.as_deref().map(page_key).unwrap_or_default(),
                values: option.values.iter().map(labelled).collect(),
                default: self.carried_over(option).unwrap_or(&option.default).into(),
            }
        }));
        frontend.declare_options(&menu);
        self.show_visible(frontend);
    }

    fn show_visible(&self, frontend: &Frontend) {
        for option in &self.inner_options {
            frontend.show_option(&option.key, option.is_visible);
        }
    }

    /// Follows the inner core's list. Declaring makes RetroArch write and read its file, so that is done only for a change
    /// in more than which options are shown.
    pub(crate) fn update(&mut self, frontend: &Frontend, options: &[CoreOption], categories: &[OptionCategory]) {
        let is_inner = |option: &&CoreOption| self.own_menu.options.iter().all(|own| own.key != option.key);
        let options = Vec::from_iter(options.iter().filter(is_inner).cloned());
        let is_same = |(new, old): (&CoreOption, &CoreOption)| new.key == old.key && new.values == old.values;
        let is_same_list =
            options.len() == self.inner_options.len() && options.iter().zip(&self.inner_options).all(is_same);
        self.inner_options = options;
        self.inner_categories = categories.to_vec();
        if is_same_list { self.show_visible(frontend) } else { self.declare_to(frontend) }
    }

    fn value_of(&self, frontend: &Frontend, option: &CoreOption) -> Option<String> {
        frontend.option(&option.key).or_else(|| self.carried_over(option).map(String::from))
    }

    /// The player's choices for the inner core, by their keys.
    pub(crate) fn values(&self, frontend: &Frontend) -> BTreeMap<String, String> {
        self.inner_options
            .iter()
            .filter_map(|option| Some((option.key.clone(), self.value_of(frontend, option)?)))
            .collect()
    }
}

impl OptionSource for MergedOptions {
    fn declare(&mut self, options: &[CoreOption], categories: &[OptionCategory]) {
        let frontend = self.frontend;
        self.update(&frontend, options, categories);
    }

    fn value(&mut self, key: &str) -> Option<String> {
        self.value_of(&self.frontend, self.inner_options.iter().find(|option| option.key == key)?)
    }
}
