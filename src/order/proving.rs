//! Merges under a guess whose records can never be taken back, nor sorted again.
//!
//! The guess only proposes each batch of picks. No record moves until the authority has confirmed
//! the batch's neighbours, and its last key against the next key of every input. Then each pick was
//! the least at its time, even if an input is not sorted. Otherwise the next order proposes again.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::comparator::{Comparator, Guessing, KeyWindow, Merger, Offer};
use super::key::Layout;
use super::learn::confirm;
use super::merge::Offered;
use super::{Kind, Order, OrderChoice};
use crate::base::error::{Error, Result};

#[derive(Clone)]
pub struct ProvingChoice {
    choice: Arc<Mutex<OrderChoice>>,
    authority: Arc<dyn Comparator>,
}

impl ProvingChoice {
    pub fn new(choice: OrderChoice) -> Self {
        Self { authority: Arc::clone(&choice.order().authority), choice: Arc::new(choice.into()) }
    }

    pub fn choice(&self) -> MutexGuard<'_, OrderChoice> {
        self.choice.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The order to merge with, which is no guess.
    pub fn order(&self) -> Order {
        let choice = self.choice();
        if !choice.order().is_guess() {
            return Order::new(choice.order().kind.clone(), &self.authority);
        }
        Order::new(Kind::Comparator, &(Arc::new(self.clone()) as _))
    }

    fn proposer(&self, inputs: usize) -> Result<Proposer> {
        let kind = self.choice().order().kind.clone();
        Ok(match kind {
            Kind::Known(layout) | Kind::Learned(layout) => Proposer::Layout(layout),
            Kind::Deserialized(comparator) => Proposer::Guess(Guessing(comparator).merger(inputs)?),
            Kind::Comparator => Proposer::Authority(self.authority.merger(inputs)?),
        })
    }
}

impl Comparator for ProvingChoice {
    fn sort(&self, keys: &KeyWindow, order: &mut [u32]) -> Result<()> {
        self.authority.sort(keys, order)
    }

    fn merger(&self, inputs: usize) -> Result<Box<dyn Merger>> {
        let (offered, windows) = (Offered::new(inputs), Default::default());
        Ok(Box::new(ProvingMerger {
            choice: self.clone(),
            inputs,
            proposer: None,
            offered,
            windows,
        }))
    }

    fn compare_neighbours(&self, keys: &KeyWindow, signs: &mut [i32]) -> Result<()> {
        self.authority.compare_neighbours(keys, signs)
    }
}

enum Proposer {
    Layout(Layout),
    Guess(Box<dyn Merger>),
    Authority(Box<dyn Merger>),
}

struct ProvingMerger {
    choice: ProvingChoice,
    inputs: usize,
    proposer: Option<Proposer>,
    offered: Offered,
    windows: [KeyWindow; 2],
}

impl ProvingMerger {
    fn try_pick(
        &mut self,
        restart: bool,
        offers: &[Offer],
        keys: &KeyWindow,
        picks: &mut [u32],
    ) -> Result<usize> {
        let proposer =
            self.proposer.take().map_or_else(|| self.choice.proposer(self.inputs), Ok)?;
        let count = match self.proposer.insert(proposer) {
            Proposer::Authority(merger) => return merger.pick(restart, offers, keys, picks),
            Proposer::Layout(layout) => self.offered.propose(layout, picks),
            Proposer::Guess(merger) => merger.pick(restart, offers, keys, picks)?,
        };
        let authority = &*self.choice.authority;
        self.offered.draw(&picks[..count], &mut self.windows, |picked, rivals| {
            confirm(authority, picked, 1).and_then(|()| confirm(authority, rivals, 2))
        })?;
        Ok(count)
    }
}

impl Merger for ProvingMerger {
    fn pick(
        &mut self,
        restart: bool,
        offers: &[Offer],
        keys: &KeyWindow,
        picks: &mut [u32],
    ) -> Result<usize> {
        if !matches!(self.proposer, Some(Proposer::Authority(_))) {
            self.offered.take(offers, keys);
        }
        let mut result = self.try_pick(restart, offers, keys, picks);
        while let Err(Error::Disorder(pair)) = result {
            self.choice.choice().refute(pair.as_deref());
            self.proposer = None;
            let (offers, keys) = self.offered.offer_again()?;
            result = self.try_pick(true, &offers, &keys, picks);
        }
        result
    }
}
