//! The prims and properties of a text layer, each with its line.

use super::tokens::{Token, Tokens};
use super::{LOCAL_VELOCITIES, MOST_NESTING, Property, Spec, Specifier, Value};
use crate::report::{Error, Place};
use crate::source::Source;
use std::path::Path;
use std::rc::Rc;

pub fn read(source: &Source) -> Result<Spec, Error> {
    if !source.text.trim_start().starts_with("#usda") {
        let place = Place { line: Some(1), ..Place::file(source.path.clone()) };
        return Err(place.error("it is not USD: a text layer starts with \"#usda 1.0\""));
    }
    let (mut tokens, file) = (Tokens::new(source)?, Rc::<Path>::from(source.path.as_path()));
    let mut root = Spec::new(&file, Some(tokens.line()), "");
    metadata(&mut tokens, &mut root)?;
    while tokens.next != Token::End {
        match tokens.next {
            Token::Word("def" | "over" | "class" | "reorder") => statement(&mut tokens, &mut root, 0)?,
            _ => return Err(tokens.unexpected("def, over or class")),
        }
    }
    Ok(root)
}

/// Calls `entry` with the verb and the key of each entry in round brackets, if there are any. It reads the value.
fn entries<'a>(
    tokens: &mut Tokens<'a>,
    mut entry: impl FnMut(&mut Tokens<'a>, &'a str, &'a str) -> Result<(), Error>,
) -> Result<(), Error> {
    if !tokens.mark('(')? {
        return Ok(());
    }
    while !tokens.mark(')')? {
        if matches!(tokens.next, Token::Quoted(_)) {
            tokens.take()?;
            continue;
        }
        let (verb, key) = (tokens.verb()?, tokens.word("a name or ')'")?);
        tokens.expect('=')?;
        entry(tokens, verb, key)?;
    }
    Ok(())
}

fn metadata(tokens: &mut Tokens, spec: &mut Spec) -> Result<(), Error> {
    entries(tokens, |tokens, verb, key| {
        match key {
            "apiSchemas" => spec.schemas.set(verb, tokens.names()?),
            "variantSets" => spec.variant_sets.set(verb, tokens.names()?),
            "inherits" => spec.inherits.set(verb, tokens.list(Tokens::target)?),
            "references" => spec.references.set(verb, tokens.list(Tokens::target)?),
            "payload" => spec.payloads.set(verb, tokens.list(Tokens::target)?),
            "specializes" => spec.specializes.set(verb, tokens.list(Tokens::target)?),
            "variants" => selections(tokens, spec)?,
            "customData" if tokens.next == Token::Mark('{') => custom_data(tokens, spec, "")?,
            "subLayers" => {
                let assets = tokens.list(Tokens::target)?.into_iter().map(|target| target.asset);
                spec.metadata.insert(key.into(), Value::Words(assets.collect()));
            }
            "permission" | "symmetryFunction" => tokens.skip()?,
            _ => drop(spec.metadata.insert(key.into(), tokens.value()?)),
        }
        Ok(())
    })
}

/// A colon in a key stands for a dictionary within a dictionary.
fn custom_data(tokens: &mut Tokens, spec: &mut Spec, outer: &str) -> Result<(), Error> {
    tokens.expect('{')?;
    while !tokens.mark('}')? {
        tokens.word("a type or '}'")?;
        if tokens.mark('[')? {
            tokens.expect(']')?;
        }
        let (Token::Word(key) | Token::Quoted(key)) = tokens.next else { return Err(tokens.unexpected("a key")) };
        tokens.take()?;
        tokens.expect('=')?;
        match [outer, key].concat().as_str() {
            "physics" if tokens.next == Token::Mark('{') => custom_data(tokens, spec, "physics:")?,
            LOCAL_VELOCITIES => drop(spec.metadata.insert(LOCAL_VELOCITIES.into(), tokens.value()?)),
            _ => tokens.skip()?,
        }
    }
    Ok(())
}

fn selections(tokens: &mut Tokens, spec: &mut Spec) -> Result<(), Error> {
    tokens.expect('{')?;
    while !tokens.mark('}')? {
        tokens.word("string or '}'")?;
        let (Token::Word(set) | Token::Quoted(set)) = tokens.next else {
            return Err(tokens.unexpected("the name of a variant set"));
        };
        tokens.take()?;
        tokens.expect('=')?;
        spec.selections.insert(set.into(), tokens.quoted("a variant")?.into());
    }
    Ok(())
}

fn contents(tokens: &mut Tokens, spec: &mut Spec, depth: usize) -> Result<(), Error> {
    if depth == MOST_NESTING {
        return Err(tokens.error(format!("prims are nested more than {MOST_NESTING} deep")));
    }
    metadata(tokens, spec)?;
    tokens.expect('{')?;
    while !tokens.mark('}')? {
        statement(tokens, spec, depth + 1)?;
    }
    Ok(())
}

fn statement(tokens: &mut Tokens, parent: &mut Spec, depth: usize) -> Result<(), Error> {
    match tokens.next {
        Token::Word("def") => prim(tokens, parent, Specifier::Def, depth),
        Token::Word("over") => prim(tokens, parent, Specifier::Over, depth),
        Token::Word("class") => prim(tokens, parent, Specifier::Class, depth),
        Token::Word("variantSet") => variant_set(tokens, parent, depth),
        _ => property(tokens, parent),
    }
}

fn prim(tokens: &mut Tokens, parent: &mut Spec, specifier: Specifier, depth: usize) -> Result<(), Error> {
    let line = tokens.line();
    tokens.take()?;
    let type_name = if matches!(tokens.next, Token::Word(_)) { tokens.word("a type")? } else { "" };
    let name = tokens.quoted("the prim's name")?;
    let mut spec = Spec { specifier, type_name: type_name.into(), ..Spec::new(&parent.file, Some(line), name) };
    let outer = tokens.prim.len();
    tokens.prim.extend(["/", name]);
    let place = spec.place(&tokens.prim);
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_' || !letter.is_ascii()) {
        return Err(place.error("a name may have only letters, digits and underscores"));
    }
    contents(tokens, &mut spec, depth)?;
    tokens.prim.truncate(outer);
    if parent.adopt(spec) { Ok(()) } else { Err(place.error("its parent already has a prim of that name")) }
}

fn variant_set(tokens: &mut Tokens, parent: &mut Spec, depth: usize) -> Result<(), Error> {
    tokens.take()?;
    let set = tokens.quoted("the name of a variant set")?;
    tokens.expect('=')?;
    tokens.expect('{')?;
    while !tokens.mark('}')? {
        let (line, name) = (tokens.line(), tokens.quoted("a variant")?);
        let mut variant = Spec::new(&parent.file, Some(line), name);
        contents(tokens, &mut variant, depth)?;
        parent.variants.insert((set.into(), name.into()), Rc::new(variant));
    }
    Ok(())
}

fn property(tokens: &mut Tokens, spec: &mut Spec) -> Result<(), Error> {
    let (line, verb) = (tokens.line(), tokens.verb()?);
    while matches!(tokens.next, Token::Word("custom" | "uniform" | "varying" | "config")) {
        tokens.take()?;
    }
    let type_name = tokens.word("a property, a prim or '}'")?;
    if verb == "reorder" && tokens.mark('=')? {
        let key = if type_name == "properties" { "propertyOrder" } else { "primOrder" };
        spec.metadata.insert(key.into(), Value::Words(tokens.names()?));
        return Ok(());
    }
    if tokens.mark('[')? {
        tokens.expect(']')?;
    }
    let full_name = tokens.word("the property's name")?;
    let (name, part) = full_name.split_once('.').unwrap_or((full_name, ""));
    let property = spec.properties.entry(name.into()).or_default();
    if tokens.mark('=')? {
        property.line = Some(line);
        match part {
            "" if type_name == "rel" => property.targets.set(verb, tokens.list(Tokens::path)?),
            "" => property.default = Some(tokens.value()?.into()),
            "timeSamples" => samples(tokens, property)?,
            "spline" => spline(tokens, property)?,
            _ => tokens.skip()?,
        }
    }
    entries(tokens, |tokens, _, key| {
        if key == "bindMaterialAs" {
            property.binds_strongly = Some(tokens.next == Token::Quoted("strongerThanDescendants"));
        }
        tokens.skip()
    })
}

fn samples(tokens: &mut Tokens, property: &mut Property) -> Result<(), Error> {
    let mut earliest = f64::INFINITY;
    tokens.expect('{')?;
    tokens.items('}', |tokens| {
        let time = tokens.number()?;
        tokens.expect(':')?;
        let value = tokens.value()?;
        property.is_animated |= property.first_sample.as_deref().is_some_and(|first| *first != value);
        if time < earliest {
            (earliest, property.first_sample) = (time, Some(value.into()));
        }
        Ok(())
    })
}

/// A knot is `time: value`, or `time: before & after`, with its tangents. Other entries start with a letter.
fn spline(tokens: &mut Tokens, property: &mut Property) -> Result<(), Error> {
    let mut earliest = f64::INFINITY;
    tokens.expect('{')?;
    tokens.items('}', |tokens| {
        if matches!(tokens.next, Token::Word(word) if !word.starts_with(char::is_alphabetic)) {
            let time = tokens.number()?;
            tokens.expect(':')?;
            let value = tokens.number()?;
            property.is_animated |= earliest.is_finite() || tokens.next == Token::Mark('&');
            if time < earliest {
                (earliest, property.first_sample) = (time, Some(Value::Numbers(vec![value]).into()));
            }
        }
        while !matches!(tokens.next, Token::Mark(',' | '}')) {
            tokens.skip()?;
        }
        Ok(())
    })
}
