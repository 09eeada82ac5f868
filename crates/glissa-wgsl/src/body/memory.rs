//! Pointers, loads and stores. Where a variable stores another type than that of its value, each access converts.

use std::rc::Rc;

use glissa_ssa::{Shape, TypeId, Value};

use super::plan::{Local, has_name_or_none};
use super::{Body, Item, Operation, resigned};
use crate::layout::{Form, Stored};
use crate::syntax::{Block, Expr, Stmt};
use crate::types::Scalar;
use crate::{Result, lacks, sound};

/// A longer array is converted by a loop.
const MOST_SPELT_OUT: u32 = 4;

/// Where a value is: in a variable, or in a larger value.
#[derive(Clone)]
pub struct Place {
    pub expr: Expr,
    pub ty: TypeId,
    /// `None` if `expr` has the type of the value.
    stored: Option<Rc<Stored>>,
    /// If it is a column of a matrix that is stored by rows, `expr` is still the whole matrix.
    column: Option<Index>,
}

#[derive(Clone)]
pub enum Index {
    Constant(u32),
    Computed(Expr),
}

impl Place {
    pub fn plain(expr: Expr, ty: TypeId) -> Place {
        Place { expr, ty, stored: None, column: None }
    }

    pub fn stored(expr: Expr, ty: TypeId, stored: &Rc<Stored>) -> Place {
        Place { stored: (!stored.is_plain()).then(|| stored.clone()), ..Place::plain(expr, ty) }
    }

    fn form(&self) -> &Form {
        self.stored.as_ref().map_or(&Form::Plain, |stored| &stored.form)
    }
}

impl Index {
    fn of_array(&self, array: Expr, is_padded: bool) -> Expr {
        let element = match self {
            Index::Constant(index) => array.element(*index),
            Index::Computed(index) => array.index(index),
        };
        if is_padded { element.member("value") } else { element }
    }

    fn of_vector(&self, vector: Expr) -> Expr {
        match *self {
            Index::Constant(index @ 0..4) => vector.member(["x", "y", "z", "w"][index as usize]),
            _ => self.of_array(vector, false),
        }
    }
}

impl Body<'_, '_> {
    /// A member, an element, a column or a component.
    pub(super) fn part(&mut self, whole: &Place, index: Index) -> Result<Place> {
        let shape = self.module[whole.ty].shape;
        let number = if let Index::Constant(number) = index { number } else { 0 };
        let ty = self.writer.part_type(whole.ty, number)?;
        let expr = whole.expr.clone();
        Ok(match (whole.form(), &whole.column) {
            (form, _) if shape == Shape::Struct => {
                let expr = expr.member(&self.writer.member_names(whole.ty)[number as usize]);
                match form {
                    Form::Members(members) => Place::stored(expr, ty, &members[number as usize]),
                    _ => Place::plain(expr, ty),
                }
            }
            (Form::Elements { element, is_padded }, _) => Place::stored(index.of_array(expr, *is_padded), ty, element),
            (Form::Rows { .. }, None) => Place { ty, column: Some(index), ..whole.clone() },
            (Form::Rows { row, is_padded }, Some(column)) => {
                let expr = index.of_array(expr, *is_padded);
                Place::plain(if row.is_plain() { column.of_vector(expr) } else { column.of_array(expr, false) }, ty)
            }
            _ if matches!(shape, Shape::Vector { .. }) => Place::plain(index.of_vector(expr), ty),
            _ => Place::plain(index.of_array(expr, false), ty),
        })
    }

    pub(super) fn index_into(&mut self, ty: TypeId, index: Value) -> Result<Index> {
        let shape = self.module[ty].shape;
        // WGSL refuses a constant index beyond the end, and a pipeline may choose any length.
        let count = match shape {
            Shape::RuntimeArray { .. } => u32::MAX,
            _ if self.writer.resizable.contains(&ty) => 1,
            _ => self.writer.part_count(ty)?,
        };
        match self.module.index(index) {
            Some(number) if number < count => Ok(Index::Constant(number)),
            _ if shape == Shape::Struct => sound(None),
            _ => {
                let index = self.value(index)?;
                Ok(Index::Computed(self.at_run_time(index)))
            }
        }
    }

    pub(super) fn place(&mut self, pointer: Value) -> Result<Place> {
        match self.item(pointer)? {
            Item::Place(place) => Ok(place),
            Item::Value(_) => lacks("buffer references"),
            _ => lacks("way to copy all of `gl_PerVertex`, or to change a texture variable"),
        }
    }

    pub(super) fn access_chain(&mut self, operation: Operation) -> Result<Item> {
        let base = operation.operand(0)?;
        let mut indices = &operation.operands[1..];
        let mut place = match self.item(base)? {
            Item::BuiltinBlock(block) => {
                let member = sound(indices.split_off_first().and_then(|&it| self.module.index(it)))?;
                self.writer.builtin_member(block, member)?
            }
            _ => self.place(base)?,
        };
        for &index in indices {
            let index = self.index_into(place.ty, index)?;
            place = self.part(&place, index)?;
        }
        Ok(Item::Place(place))
    }

    pub(super) fn load_instruction(&mut self, operation: Operation) -> Result<Item> {
        let pointer = operation.operand(0)?;
        match self.item(pointer)? {
            Item::Handle(handle) => Ok(Item::Handle(handle)),
            Item::Place(place) => {
                // A value may have a type that its buffer has and that no value may have.
                self.writer.type_name(place.ty)?;
                self.load(&place).map(Item::Value)
            }
            _ => self.place(pointer).map(Item::Place),
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Result<Expr> {
        match place.form() {
            Form::Plain => Ok(place.expr.clone()),
            Form::Atomic => Ok(Expr::call("atomicLoad", &[place.expr.clone().address()])),
            _ => self.rebuild(place, place.ty),
        }
    }

    /// A value of type `ty` from the parts of a place. That may have another type with the same parts.
    pub(super) fn rebuild(&mut self, place: &Place, ty: TypeId) -> Result<Expr> {
        if place.ty == ty && matches!(place.form(), Form::Plain | Form::Atomic) {
            return self.load(place);
        }
        let type_name = self.writer.type_name(ty)?;
        let count = self.writer.part_count(ty)?;
        if self.is_spelt_out(ty, count) {
            let mut parts = Vec::new();
            for index in 0..count {
                let part = self.part(place, Index::Constant(index))?;
                parts.push(self.rebuild(&part, self.writer.part_type(ty, index)?)?);
            }
            return Ok(Expr::call(&type_name, &parts));
        }
        let name = self.writer.names.local("copy");
        self.block.push(Stmt::variable(&name, &type_name));
        let copy = Place::plain(Expr::name(name), ty);
        self.for_each_element(count, |this, index| {
            let target = this.part(&copy, index.clone())?;
            let element = this.part(place, index)?;
            let value = this.rebuild(&element, target.ty)?;
            this.store(&target, value)
        })?;
        Ok(copy.expr)
    }

    /// Only an array of few leaves is, since arrays of arrays would multiply.
    fn is_spelt_out(&self, ty: TypeId, count: u32) -> bool {
        match self.module[ty].shape {
            Shape::Array { element, .. } => count <= MOST_SPELT_OUT && self.module.components(element) > 0,
            _ => true,
        }
    }

    fn for_each_element(&mut self, count: u32, write: impl FnOnce(&mut Self, Index) -> Result<()>) -> Result<()> {
        let name = self.writer.names.local("i");
        let counter = Expr::name(&name);
        let outer = std::mem::take(&mut self.block);
        write(self, Index::Computed(counter.clone()))?;
        let body: Block = std::mem::replace(&mut self.block, outer);
        self.block.push(Stmt::For {
            first: Some(Box::new(Stmt::Simple(Expr::name(format!("var {name} = 0"))))),
            test: counter.binary("<", &Expr::constant(count.to_string())),
            step: Some(Box::new(Stmt::Simple(Expr::name(format!("{name}++"))))),
            body,
        });
        Ok(())
    }

    pub(super) fn store_instruction(&mut self, operation: Operation) -> Result<()> {
        let (pointer, stored) = (operation.operand(0)?, operation.operand(1)?);
        let value = self.value(stored)?;
        if let Some(local) = self.plan.local(pointer)
            && self.plan.declares(self.at, pointer)
        {
            return self.declare_local(pointer, local, self.type_of(stored), value);
        }
        let place = self.place(pointer)?;
        self.store(&place, value)
    }

    /// Declares a variable where it gets its first value.
    fn declare_local(&mut self, variable: Value, local: Local, ty: TypeId, value: Expr) -> Result<()> {
        self.writer.type_name(ty)?;
        let is_fixed = local.writes == 1;
        // glslang copies a constant into a variable to index it. WGSL can index the constant.
        if is_fixed
            && value.is_constant
            && has_name_or_none(self.module, variable, "indexable")
            && self.module.components(ty) == 0
        {
            self.locals.insert(variable, Item::Place(Place::plain(value, ty)));
            return Ok(());
        }
        // naga sees through a `let`, and refuses a division by 0 or an index out of range even where it never runs.
        let is_whole_number = value.is_constant && self.module[self.module.component_type(ty)].shape == Shape::Integer;
        let keyword = if is_fixed && !is_whole_number { "let" } else { "var" };
        let name = self.new_name(variable, "t");
        self.locals.insert(variable, Item::Place(Place::plain(Expr::name(&name), ty)));
        self.block.push(Stmt::Declare { keyword, name, value, last_use: local.last.index() });
        Ok(())
    }

    pub(super) fn store(&mut self, place: &Place, value: Expr) -> Result<()> {
        match place.form() {
            Form::Plain => self.block.push(Stmt::Assign(place.expr.clone(), value)),
            Form::Atomic => {
                self.block.push(Stmt::Simple(Expr::call("atomicStore", &[place.expr.clone().address(), value])))
            }
            // The value, and the indices of the place, may be read from what the first part overwrites.
            _ => {
                let value = Place::plain(self.bind(value), place.ty);
                let mut fixed = place.clone();
                if place.expr.text.contains('[') {
                    let pointer = self.bind(place.expr.clone().address());
                    fixed.expr = Expr::pointee(&pointer.text);
                }
                if let Some(Index::Computed(column)) = fixed.column {
                    fixed.column = Some(Index::Computed(self.bind(column)));
                }
                self.store_parts(&fixed, &value)?;
            }
        }
        Ok(())
    }

    fn store_parts(&mut self, place: &Place, value: &Place) -> Result<()> {
        if let Form::Plain | Form::Atomic = place.form() {
            return self.store(place, value.expr.clone());
        }
        let copy = |this: &mut Self, index: Index| {
            let target = this.part(place, index.clone())?;
            let source = this.part(value, index)?;
            this.store_parts(&target, &source)
        };
        let count = self.writer.part_count(place.ty)?;
        if !self.is_spelt_out(place.ty, count) {
            return self.for_each_element(count, copy);
        }
        (0..count).try_for_each(|index| copy(self, Index::Constant(index)))
    }

    pub(super) fn copy_memory(&mut self, operation: Operation) -> Result<()> {
        let source = self.place(operation.operand(1)?)?;
        let value = self.load(&source)?;
        let target = self.place(operation.operand(0)?)?;
        self.store(&target, value)
    }

    pub(super) fn array_length(&mut self, operation: Operation) -> Result<Expr> {
        let block = self.place(operation.operand(0)?)?;
        let array = self.part(&block, Index::Constant(*sound(operation.literals.first())?))?;
        let length = Expr::call("arrayLength", &[array.expr.address()]);
        Ok(resigned(length, Scalar::U32.times(1), self.writer.numeric(operation.ty)?.scalar))
    }
}
