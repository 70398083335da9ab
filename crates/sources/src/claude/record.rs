//! Picks out of a line the values that most records need, in one pass; start at [`Record::take`].
//!
//! The kind and the session can come after the message, so nothing is acted on until the end.

use picket_agents::json::{Cursor, Json, SyntaxError};

use crate::logs::content::Block;

/// One line of a session transcript.
#[derive(Debug, Default)]
pub(super) struct Record<'a> {
    /// For the values of rare kinds, which are looked up when they are needed.
    pub whole: Json<'a>,
    pub kind: Json<'a>,
    pub uuid: Json<'a>,
    pub session_id: Json<'a>,
    pub agent_id: Json<'a>,
    pub cwd: Json<'a>,
    pub timestamp: Json<'a>,
    pub git_branch: Json<'a>,
    pub entrypoint: Json<'a>,
    pub version: Json<'a>,
    /// The tool's own account of a result, beside what the model was told.
    pub tool_use_result: Json<'a>,
    pub permission_decision: Json<'a>,
    pub denial_kind: Json<'a>,
    pub permission_mode: Json<'a>,
    pub attachment: Json<'a>,
    pub attachment_kind: Json<'a>,
    pub model: Json<'a>,
    /// The message's words, or a list of blocks.
    pub content: Json<'a>,
    /// Nearly every message has one block. Any others are read again from `content`, since a list
    /// of them could be many times the size of the line.
    first_block: Block<'a>,
    block_count: usize,
}

impl<'a> Record<'a> {
    pub(super) fn take(cursor: &mut Cursor<'a>) -> Result<Self, SyntaxError> {
        let mut record = Self::default();
        record.whole = cursor.object(|key, cursor| {
            let field = match key {
                "message" => return record.take_message(cursor),
                "attachment" => return record.take_attachment(cursor),
                "type" => &mut record.kind,
                "uuid" => &mut record.uuid,
                "sessionId" => &mut record.session_id,
                "agentId" => &mut record.agent_id,
                "cwd" | "relocatedCwd" => &mut record.cwd,
                "timestamp" => &mut record.timestamp,
                "gitBranch" => &mut record.git_branch,
                "entrypoint" => &mut record.entrypoint,
                "version" => &mut record.version,
                "toolUseResult" => &mut record.tool_use_result,
                "permissionDecision" => &mut record.permission_decision,
                "toolDenialKind" => &mut record.denial_kind,
                "permissionMode" => &mut record.permission_mode,
                _ => &mut Json::default(),
            };
            cursor.value().map(|value| *field = value)
        })?;
        Ok(record)
    }

    fn take_message(&mut self, cursor: &mut Cursor<'a>) -> Result<(), SyntaxError> {
        let message = cursor.object(|key, cursor| match key {
            "content" => self.take_content(cursor),
            "model" => cursor.value().map(|model| self.model = model),
            _ => cursor.value().map(drop),
        });
        message.map(drop)
    }

    fn take_content(&mut self, cursor: &mut Cursor<'a>) -> Result<(), SyntaxError> {
        self.block_count = 0;
        self.content = cursor.array(|cursor| {
            self.block_count += 1;
            match self.block_count {
                1 => Block::take(cursor).map(|block| self.first_block = block),
                _ => cursor.value().map(drop),
            }
        })?;
        Ok(())
    }

    fn take_attachment(&mut self, cursor: &mut Cursor<'a>) -> Result<(), SyntaxError> {
        self.attachment = cursor.object(|key, cursor| match key {
            "type" => cursor.value().map(|kind| self.attachment_kind = kind),
            _ => cursor.value().map(drop),
        })?;
        Ok(())
    }

    /// The message's blocks, with their indices.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (usize, Block<'a>)> {
        let others = self.content.elements().skip(1);
        let others = others.filter_map(|block| Block::take(&mut Cursor::new(block.raw())).ok());
        std::iter::once(self.first_block).chain(others).take(self.block_count).enumerate()
    }
}
