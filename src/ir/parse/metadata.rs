//! Reads metadata, skipping debug information.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, Token, unescape};
use super::{Parsed, Parser, fault};
use crate::diagnostic::Span;
use crate::ir::module::NamedMetadata;
use crate::ir::{ConstantId, Metadata, MetadataId, MetadataKinds};

/// The numbered nodes, each with its first use for as long as it is undefined.
#[derive(Default)]
pub(super) struct Nodes(FxHashMap<u32, (MetadataId, Option<Span>)>);

fn kept_kind(name: &str) -> Option<MetadataKinds> {
    Some(match name {
        "!fpmath" => MetadataKinds::FPMATH,
        "!range" => MetadataKinds::RANGE,
        "!invariant.load" => MetadataKinds::INVARIANT_LOAD,
        "!nontemporal" => MetadataKinds::NONTEMPORAL,
        "!amdgpu.uniform" => MetadataKinds::UNIFORM,
        "!amdgpu.noclobber" => MetadataKinds::NOCLOBBER,
        "!amdgpu.no.fine.grained.memory" => MetadataKinds::NO_FINE_GRAINED_MEMORY,
        "!amdgpu.no.remote.memory" => MetadataKinds::NO_REMOTE_MEMORY,
        "!amdgpu.ignore.denormal.mode" => MetadataKinds::IGNORE_DENORMAL_MODE,
        "!mmra" => MetadataKinds::MMRA,
        "!alias.scope" => MetadataKinds::ALIAS_SCOPE,
        "!noalias" => MetadataKinds::NOALIAS,
        "!noalias.addrspace" => MetadataKinds::NOALIAS_ADDRSPACE,
        "!tbaa" => MetadataKinds::TBAA,
        "!noundef" => MetadataKinds::NOUNDEF,
        "!nonnull" => MetadataKinds::NONNULL,
        "!align" => MetadataKinds::ALIGN,
        "!dereferenceable" => MetadataKinds::DEREFERENCEABLE,
        "!llvm.loop" => MetadataKinds::LOOP,
        "!prof" => MetadataKinds::PROF,
        _ => return None,
    })
}

impl Parser<'_> {
    fn add_metadata(&mut self, metadata: Metadata) -> MetadataId {
        self.module.metadata.push(metadata);
        MetadataId::new(self.module.metadata.len() - 1)
    }

    fn numbered_node(&mut self, number: u32, span: Span) -> &mut (MetadataId, Option<Span>) {
        self.nodes.0.entry(number).or_insert_with(|| {
            self.module.metadata.push(Metadata::Skipped);
            (MetadataId::new(self.module.metadata.len() - 1), Some(span))
        })
    }

    fn node_number(&self, token: Token) -> Option<u32> {
        match (token.kind == Kind::Metadata).then(|| token.name(self.text)) {
            Some(Name::Number(number)) => Some(number),
            _ => None,
        }
    }

    /// A reference to a node, or any metadata written in place.
    pub(super) fn metadata(&mut self) -> Parsed<MetadataId> {
        if let Some(number) = self.node_number(self.token) {
            let span = self.advance().span;
            return Ok(self.numbered_node(number, span).0);
        }
        let metadata = self.nested(Self::inline_metadata)?;
        Ok(self.add_metadata(metadata))
    }

    fn inline_metadata(&mut self) -> Parsed<Metadata> {
        self.eat_word("distinct");
        if self.advance_if(self.token.kind == Kind::Metadata) {
            self.skip_parenthesized()?;
            Ok(Metadata::Skipped)
        } else if self.eat_word("null") {
            Ok(Metadata::Skipped)
        } else if !self.eat(b'!') {
            let ty = self.value_type()?;
            if self.advance_if(self.token.kind == Kind::Local) {
                return Ok(Metadata::Skipped);
            }
            Ok(Metadata::Constant(self.constant(ty)?))
        } else if self.eat(b'{') {
            let mut elements = Vec::new();
            self.list(b'}', |parser| parser.metadata().map(|element| elements.push(element)))?;
            Ok(Metadata::Node(elements.into()))
        } else {
            let quoted = self.expect_kind(Kind::String, "a string")?.text(self.text).as_bytes();
            Ok(Metadata::String(unescape(&quoted[1..quoted.len() - 1]).into()))
        }
    }

    /// `!7 = ...` or `!name = !{...}`
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let token = self.advance();
        self.expect(b'=')?;
        let metadata = self.inline_metadata()?;
        let Some(number) = self.node_number(token) else {
            let id = self.add_metadata(metadata);
            let name = token.text(self.text)[1..].into();
            self.module.named_metadata.push(NamedMetadata { name, span: token.span, node: id });
            return Ok(());
        };
        let (id, undefined) = self.numbered_node(number, token.span);
        if undefined.take().is_none() {
            return fault(token.span, "this metadata is defined twice");
        }
        let id = *id;
        self.module.metadata[id] = metadata;
        Ok(())
    }

    /// `!kind !7` after an instruction.
    pub(super) fn attachment(&mut self) -> Parsed<()> {
        let name = self.expect_kind(Kind::Metadata, "metadata")?.text(self.text);
        if let Some(kind) = kept_kind(name) {
            let id = self.metadata()?;
            self.body.function.attachment_pool.push((kind, id));
        } else if !self.advance_if(self.node_number(self.token).is_some()) {
            self.metadata()?;
        }
        Ok(())
    }

    /// Attaches a node of constants to the instruction being read.
    pub(super) fn attach_constants(&mut self, kind: MetadataKinds, constants: &[ConstantId]) {
        let elements = constants.iter().map(|&id| self.add_metadata(Metadata::Constant(id)));
        let node = Metadata::Node(elements.collect());
        let id = self.add_metadata(node);
        self.body.function.attachment_pool.push((kind, id));
    }

    /// `!kind !7` on a function or a global variable.
    pub(super) fn named_attachment(&mut self) -> Parsed<(Box<str>, MetadataId)> {
        let name = self.advance().text(self.text);
        Ok((name[1..].into(), self.metadata()?))
    }

    pub(super) fn check_nodes_are_defined(&self) -> Parsed<()> {
        match self.nodes.0.values().filter_map(|&(_, undefined)| undefined).min() {
            Some(span) => fault(span, "this metadata is not defined"),
            None => Ok(()),
        }
    }
}
