//! The library's thread. It writes saves and opens games first, and searches in the time that is left.

use std::{
    cmp::Reverse,
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use contra_player::{GameId, LibraryEvent, LibraryGame, Notice};

use crate::{
    game_copy::folded,
    listings::Listings,
    loader::{GameFile, GameLoader, SaveWriter},
    mailbox::Mailbox,
    notices,
    save_choice::{Merit, SaveChooser},
    save_file::SaveFile,
    save_folders::SaveFolders,
    search::{self, Candidate, Search, Tools},
    sources::Sources,
};

/// The search works and rests by turns, so that a computer with one processor still has time for each frame.
const WORK: Duration = Duration::from_millis(4);
const REST: Duration = Duration::from_millis(2);
/// Each listing sorts all the games.
const LIST_EVERY: Duration = Duration::from_millis(200);
/// Some games change their save on every frame, which would wear out a memory card.
const WRITE_EVERY: Duration = Duration::from_secs(2);

/// The save of a game that has been opened.
struct OpenSave {
    file: SaveFile,
    writer: SaveWriter,
    last_write: Option<Instant>,
}

pub(crate) struct Worker<C: GameLoader> {
    mailbox: Arc<Mailbox<C::Machine>>,
    sources: Sources,
    tools: Tools<C>,
    chooser: SaveChooser,
    search: Search,
    search_number: u64,
    /// One that was asked for during this search, and follows it. Starting again at once, no search might ever end.
    next_search: Option<u64>,
    /// What the last search found, for opening a game that this one has not reached yet.
    found_before: HashMap<GameId, Vec<Candidate>>,
    /// None once the complete search has been listed.
    next_listing: Option<Instant>,
    listings: Listings,
    /// Every search meets the same problems, and the player hears of each once.
    told_of_search: Vec<Notice>,
    /// Games that have been asked for, and may yet be found.
    to_open: Vec<GameId>,
    saves: HashMap<GameId, OpenSave>,
}

impl<C: GameLoader> Worker<C> {
    pub(crate) fn new(loader: C, mut sources: Sources, mailbox: Arc<Mailbox<C::Machine>>) -> Self {
        sources.content.make_absolute();
        let tools = Tools::new(loader, &sources);
        Self {
            mailbox,
            chooser: SaveChooser::new(SaveFolders::work_out(&sources, &tools.config), &sources),
            search: Search::new(&sources, &tools),
            search_number: 0,
            next_search: None,
            found_before: HashMap::new(),
            next_listing: Some(Instant::now()),
            listings: Listings::default(),
            told_of_search: Vec::new(),
            to_open: Vec::new(),
            saves: HashMap::new(),
            sources,
            tools,
        }
    }

    pub(crate) fn run(mut self) {
        loop {
            let requests = self.mailbox.take_requests(self.patience());
            for (game, save) in requests.saves {
                if let Some(OpenSave { file, writer, .. }) = self.saves.get_mut(&game) {
                    file.change(|content| writer(&save, content));
                }
            }
            if requests.is_closing {
                self.write_saves(|_| true);
                return self.tools.cache.write_if_changed();
            }
            self.next_search = requests.search.or(self.next_search);
            for game in requests.to_open {
                if !self.to_open.contains(&game) {
                    self.to_open.push(game);
                }
            }
            self.open_games();
            self.write_saves(|save| save.last_write.is_none_or(|time| time.elapsed() >= WRITE_EVERY));
            self.search_for_a_while();
        }
    }

    /// How long to wait for requests.
    fn patience(&self) -> Duration {
        if !self.to_open.is_empty() {
            Duration::ZERO
        } else if self.next_listing.is_some() || self.next_search.is_some() {
            REST
        } else if self.saves.values().any(|save| !save.file.is_written()) {
            WRITE_EVERY / 4
        } else {
            Duration::MAX
        }
    }

    fn search_for_a_while(&mut self) {
        if self.next_listing.is_none() {
            let Some(number) = self.next_search.take() else { return };
            self.found_before = std::mem::replace(&mut self.search, Search::new(&self.sources, &self.tools)).games;
            self.search_number = number;
            self.next_listing = Some(Instant::now() + LIST_EVERY);
        }
        let began = Instant::now();
        while !self.search.is_complete() && began.elapsed() < WORK {
            self.search.step(&mut self.tools);
        }
        for notice in std::mem::take(&mut self.search.notices) {
            if !self.told_of_search.contains(&notice) {
                self.told_of_search.push(notice.clone());
                self.tell([notice]);
            }
        }
        let is_complete = self.search.is_complete();
        if is_complete || self.next_listing.is_some_and(|time| time <= Instant::now()) {
            let games = self.listings.update(&self.search);
            let mut answers = self.mailbox.answers();
            answers.games = games;
            answers.complete_search = is_complete.then_some(self.search_number);
            self.next_listing = (!is_complete).then(|| Instant::now() + LIST_EVERY);
        }
        if is_complete {
            self.found_before.clear();
            self.tools.cache.write_if_changed();
        }
    }

    fn open_games(&mut self) {
        for game in std::mem::take(&mut self.to_open) {
            let copies = [&self.search.games, &self.found_before].map(|games| games.get(&game));
            let copies = Vec::from_iter(copies.into_iter().flatten().flatten().cloned());
            if copies.is_empty() && (!self.search.is_complete() || self.next_search.is_some()) {
                self.to_open.push(game);
                continue;
            }
            let event = self.open(game, copies).unwrap_or_else(|why| LibraryEvent::CantOpen(game, why));
            self.mailbox.answers().events.push_back(event);
        }
    }

    /// Takes the copy with the best save, of those that are still that game.
    fn open(&mut self, game: GameId, mut copies: Vec<Candidate>) -> Result<LibraryEvent<C::Machine>, String> {
        self.write_saves(|_| true);
        let Some(first) = copies.first() else { return Err(notices::NOT_IN_LIBRARY.into()) };
        let title = first.copy.title();
        if !self.search.is_complete() {
            // Copies mostly have the same name, and one that the search has not read yet may be the one with the save.
            self.search.identify_namesakes(&folded(&title), &mut self.tools);
            copies.extend(self.search.games.get(&game).into_iter().flatten().cloned());
        }
        for Candidate { copy, .. } in &copies {
            for save_file in self.chooser.unused_files(copy, &self.search) {
                self.tools.loader.prepare_save_file(&copy.path().unwrap_or_default(), &save_file)?;
            }
        }
        let with_save = |copy: Candidate| (self.chooser.choose(game, &copy.copy, &self.search), copy);
        let mut choices = Vec::from_iter(copies.into_iter().map(with_save));
        choices.sort_by_key(|(save, _)| Reverse(save.as_ref().map(|(merit, _)| *merit)));

        let mut problem = String::new();
        for (save, candidate) in choices {
            let path = candidate.copy.path();
            match search::read(&candidate.copy, &mut None, &self.tools.loader) {
                Ok(bytes) => {
                    let file = GameFile { path: path.as_deref(), bytes: &bytes };
                    if search::identify(&self.tools.loader, file) == Some(game) {
                        let machine = self.switch_on(game, &title, file, save)?;
                        return Ok(LibraryEvent::Opened(LibraryGame { id: game, title: title.into() }, machine));
                    }
                    problem = notices::has_changed(&title);
                }
                Err(error) => problem = notices::cant_read(&title, &error),
            }
            candidate.forget(&mut self.tools.cache);
            self.next_search.get_or_insert(self.search_number);
            self.mailbox.answers().complete_search = None;
        }
        Err(problem)
    }

    fn switch_on(
        &mut self,
        game: GameId,
        title: &str,
        file: GameFile<'_>,
        choice: Option<(Merit, PathBuf)>,
    ) -> Result<Box<C::Machine>, String> {
        let held = self.saves.get(&game).map(|save| &save.file).filter(|save| !save.can_be_read_again());
        let own_folder = self.sources.own_folder.as_deref();
        let read = |(merit, usual)| SaveFile::read(game, title.into(), merit, usual, own_folder);
        let fresh = choice.filter(|_| held.is_none()).map(read);
        let save = held.or(fresh.as_ref()).and_then(SaveFile::content);
        let opened = catch_unwind(AssertUnwindSafe(|| self.tools.loader.open(file, save)));
        let opened = opened.map_err(|_| notices::broke_down(title))??;
        let mut notices = opened.notices;
        match (opened.save_writer, fresh) {
            (Some(writer), Some(mut save_file)) => {
                save_file.begin(opened.save_problem);
                if let Some((path, usual)) = file.path.zip(save_file.usual_destination()) {
                    self.tools.loader.claim_save_file(path, usual);
                }
                notices.append(&mut save_file.notices);
                self.saves.insert(game, OpenSave { file: save_file, writer, last_write: None });
            }
            (Some(_), None) if held.is_none() => notices.push(notices::nowhere_to_save(title)),
            (Some(_), None) | (None, _) => {}
        }
        self.tell(notices);
        Ok(Box::new(opened.machine))
    }

    fn write_saves(&mut self, is_due: impl Fn(&OpenSave) -> bool) {
        let mut notices = Vec::new();
        for (&game, save) in self.saves.iter_mut().filter(|(_, save)| !save.file.is_written() && is_due(save)) {
            // The game may have been opened before the search came to another with the same name.
            if let Some(usual) = save.file.usual_destination().filter(|_| save.last_write.is_none()) {
                self.search.visit_all_places(&mut self.tools);
                self.search.identify_namesakes(&folded(usual.file_stem().unwrap_or_default()), &mut self.tools);
                if self.chooser.rival(game, usual, &self.search).is_some() {
                    save.file.give_way();
                }
            }
            save.file.write();
            save.last_write = Some(Instant::now());
            notices.append(&mut save.file.notices);
        }
        self.tell(notices);
    }

    fn tell(&self, notices: impl IntoIterator<Item = Notice>) {
        self.mailbox.answers().events.extend(notices.into_iter().map(LibraryEvent::Notice));
    }
}
